//! The entry point: functions, tables and settings, and the statements that use and change them.

mod folder;
mod resources;
mod transform;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use arrow_array::RecordBatch;
use arrow_schema::TimeUnit;
use udfkit_core::{Context, Registry, Result, SqlType};

use self::resources::Resources;
use crate::exec::Job;
use crate::plan::{Pipeline, Planner, Tables, find_table};
use crate::settings::Settings;
use crate::sql::ast::{Definition, Query, Statement};
use crate::sql::{self, Source};
use crate::table::Table;
use crate::{Monitor, RowStream, Rows, help};

/// Runs HiveQL over Arrow batches and files, with the functions of a [`Registry`].
///
/// ```
/// use std::sync::Arc;
/// use arrow_array::{ArrayRef, Int32Array, RecordBatch};
///
/// let n: ArrayRef = Arc::new(Int32Array::from(vec![1, 2, 3]));
/// let mut session = udfkit_eval::Session::new()?;
/// session.add_table("numbers", [RecordBatch::try_from_iter([("n", n)])?])?;
/// session.set_variable("least", "2");
/// let rows = session.sql("SELECT sum(n) FROM numbers WHERE n >= ${least}")?;
/// assert_eq!(rows.to_hive_text(), "5\n");
/// # Ok::<(), udfkit_core::Error>(())
/// ```
pub struct Session {
    registry: Registry,
    tables: Tables,
    context: Context,
    variables: BTreeMap<String, String>,
    monitor: Monitor,
    resources: Resources,
    allows_programs: bool,
}

impl Session {
    /// A session with every function that is linked into the program.
    pub fn new() -> Result<Self> {
        Registry::linked().map(Self::with_registry)
    }

    /// A session with just these functions. Operators are functions too.
    pub fn with_registry(registry: Registry) -> Self {
        Self {
            registry,
            tables: Tables::new(),
            context: Context::default(),
            variables: BTreeMap::new(),
            monitor: Monitor::default(),
            resources: Resources::default(),
            allows_programs: false,
        }
    }

    /// The functions that queries can call.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The functions that queries can call, to add to or change.
    pub fn registry_mut(&mut self) -> &mut Registry {
        &mut self.registry
    }

    /// A handle through which another thread watches and cancels this session's queries.
    pub fn monitor(&self) -> Monitor {
        self.monitor.clone()
    }

    /// Adds or replaces a table of Arrow batches, in any layout.
    pub fn add_table(&mut self, name: &str, batches: impl AsRef<[RecordBatch]>) -> Result<()> {
        let table = Table::from_batches(batches.as_ref().to_vec(), &self.context);
        let table = table.map_err(|error| error.context(format!("table `{name}`")))?;
        self.tables.insert(name.to_lowercase(), Arc::new(table));
        Ok(())
    }

    /// Adds or replaces a table of the files that `FROM 'path'` would read.
    pub fn add_table_of_files(&mut self, name: &str, path: &str) -> Result<()> {
        self.tables.insert(name.to_lowercase(), Arc::new(Table::infer(path, &self.context)?));
        Ok(())
    }

    /// Each table's name, and the name and type of each of its columns.
    pub fn tables(&self) -> impl Iterator<Item = (&str, &[(String, SqlType)])> {
        self.tables.iter().map(|(name, table)| (name.as_str(), table.columns()))
    }

    /// Whether a `;` has ended every statement of a script, so that a prompt may run it.
    pub fn is_complete(script: &str) -> bool {
        sql::split(&format!("{script}\n?")).count() > sql::split(script).count()
    }

    /// Changes a setting, as `SET key=value` does. A bad value fails the next query.
    pub fn set(&mut self, key: impl Into<String>, value: impl Into<String>) {
        self.context.config.insert(key.into(), value.into());
    }

    /// Defines `${name}` and `${hivevar:name}`. The value goes into statements as SQL text.
    pub fn set_variable(&mut self, name: impl Into<String>, value: impl Into<String>) {
        self.variables.insert(name.into(), value.into());
    }

    /// Runs a statement or a script, and returns the last statement's result.
    pub fn sql(&mut self, script: &str) -> Result<Rows> {
        self.last_result(script)?.into_rows()
    }

    /// Like [`sql`](Self::sql), but yields the last result a batch at a time, as it is computed.
    /// Timestamps are in nanoseconds. Dropping the iterator stops the query.
    ///
    /// ```
    /// let mut session = udfkit_eval::Session::new()?;
    /// for batch in session.stream("SELECT explode(array(1, 2, 3))")? {
    ///     assert_eq!(batch?.num_rows(), 3);
    /// }
    /// # Ok::<(), udfkit_core::Error>(())
    /// ```
    pub fn stream(
        &mut self,
        script: &str,
    ) -> Result<impl Iterator<Item = Result<RecordBatch>> + Send + use<>> {
        // The schema is fixed before later values are known, so the unit cannot depend on them.
        let batch = |rows: Result<Rows>| Ok(rows?.export(&[Some(TimeUnit::Nanosecond)])?.remove(0));
        Ok(self.last_result(script)?.map(batch))
    }

    /// Runs a script, and hands `each` the result of every statement that has one. The first
    /// error ends it, and names its line in the script.
    pub fn run_script(
        &mut self,
        script: &str,
        mut each: impl FnMut(RowStream) -> Result<()>,
    ) -> Result<()> {
        self.monitor.start_script();
        for source in sql::split(script) {
            let result = self.start(source)?;
            if !result.columns().is_empty() {
                each(result)?;
            }
        }
        Ok(())
    }

    fn last_result(&mut self, script: &str) -> Result<RowStream> {
        self.monitor.start_script();
        let mut last = RowStream::ready(Rows::none());
        for source in sql::split(script) {
            last.try_for_each(|rows| rows.map(drop))?;
            last = self.start(source)?;
        }
        Ok(last)
    }

    fn start(&mut self, source: Source) -> Result<RowStream> {
        self.monitor.check()?;
        self.monitor.start_statement();
        let source = sql::substitute(source, |name| self.variable(name))?;
        stacker::grow(sql::STACK_BYTES, || self.execute(sql::parse(&source)?, &source))
    }

    /// What `${name}` stands for. An unknown bare name stays, as it may be a regex's group.
    fn variable(&self, name: &str) -> Result<Option<String>> {
        let value = match name.split_once(':') {
            Some(("hivevar", name)) => self.variables.get(name).cloned(),
            Some(("hiveconf", key)) => self.context.config.get(key).cloned(),
            Some(("env", name)) => std::env::var(name).ok(),
            _ => return Ok(self.variables.get(name).cloned()),
        };
        if value.is_some() { Ok(value) } else { bail!(InvalidQuery, "${{{name}}} is not set") }
    }

    fn execute(&mut self, statement: Statement, source: &Source) -> Result<RowStream> {
        let rows = match statement {
            Statement::Query(query) => {
                let (pipeline, job) = self.plan(&query, source)?;
                return Ok(RowStream::of_query(pipeline, job));
            }
            Statement::Explain(query) => {
                help::lines("explain", self.plan(&query, source)?.0.explain())
            }
            Statement::DescribeQuery(query) => help::columns(&self.plan(&query, source)?.0.columns),
            Statement::DescribeTable(name) => {
                find_table(&self.tables, &name).and_then(|table| help::columns(table.columns()))
            }
            Statement::DescribeFunction { name, extended } => {
                help::function(&self.registry, &name, extended)
            }
            Statement::ShowFunctions(pattern) => {
                help::functions(&self.registry, pattern.as_deref())
            }
            Statement::ShowTables(pattern) => help::names(self.tables.keys(), pattern.as_deref()),
            Statement::ShowSettings(key) => help::lines("set", self.settings(key.as_deref())),
            Statement::Set { key, value } => self.assign(&key, value).map(|()| Rows::none()),
            Statement::CreateTable { definition, if_not_exists } => {
                self.create_table(*definition, if_not_exists).map(|()| Rows::none())
            }
            Statement::DropTable(name) => {
                self.tables.remove(&name);
                Ok(Rows::none())
            }
            Statement::Resource(statement) => self.run_resource_statement(statement),
            Statement::LoadData { path, table, overwrite } => {
                self.load(&table, &path, overwrite).map(|()| Rows::none())
            }
        };
        rows.map(RowStream::ready).map_err(|error| source.blame_statement(error))
    }

    fn plan(&self, query: &Query, source: &Source) -> Result<(Pipeline, Job)> {
        let settings = Settings::read(&self.context)?;
        let mut context = self.context.clone();
        context.start_query();
        let planner = Planner {
            registry: &self.registry,
            tables: &self.tables,
            context: &context,
            source,
            queries: 0.into(),
            allows_programs: self.allows_programs,
        };
        let pipeline = planner.plan(query)?;
        let (source, monitor, abandoned) = (source.clone(), self.monitor(), AtomicBool::new(false));
        Ok((pipeline, Job { context, settings, source, monitor, abandoned }))
    }

    fn create_table(&mut self, definition: Definition, if_not_exists: bool) -> Result<()> {
        if !self.tables.contains_key(&definition.name) {
            self.tables.insert(definition.name.clone(), Arc::new(Table::create(definition)?));
        } else if !if_not_exists {
            bail!(InvalidQuery, "the table `{}` exists already", definition.name);
        }
        Ok(())
    }

    fn load(&mut self, name: &str, path: &str, overwrite: bool) -> Result<()> {
        // A running query keeps the table as it was.
        let mut table = Table::clone(find_table(&self.tables, name)?);
        table.load(path, overwrite)?;
        self.tables.insert(name.to_owned(), Arc::new(table));
        Ok(())
    }

    fn assign(&mut self, key: &str, value: String) -> Result<()> {
        if let Some(name) = key.strip_prefix("hivevar:") {
            self.set_variable(name, value);
            return Ok(());
        }
        let mut context = self.context.clone();
        context.config.insert(key.trim_start_matches("hiveconf:").to_owned(), value);
        Settings::read(&context)?;
        context.zone()?;
        self.context = context;
        Ok(())
    }

    /// What SET prints, for one key or for all.
    fn settings(&self, wanted: Option<&str>) -> Vec<String> {
        let variables =
            self.variables.iter().map(|(name, value)| (format!("hivevar:{name}"), value));
        let all =
            self.context.config.iter().map(|(key, value)| (key.clone(), value)).chain(variables);
        let wanted = wanted.map(|key| key.trim_start_matches("hiveconf:"));
        let shown = all.filter(|(key, _)| wanted.is_none_or(|wanted| wanted == key));
        let mut lines: Vec<_> = shown.map(|(key, value)| format!("{key}={value}")).collect();
        if lines.is_empty() {
            lines.extend(wanted.map(|key| format!("{key} is undefined")));
        }
        lines
    }
}
