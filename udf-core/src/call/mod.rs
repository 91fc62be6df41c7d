//! What a function's hooks may know of a call site.

mod shared;

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use chrono::Utc;

use self::shared::{CAPTURING_LOADS, Sharers, load_once, lock};
use crate::context::{START_KEY, ZONE_KEY};
use crate::error::bail;
use crate::panic::contain;
use crate::{Argument, Column, Context, Element, Error, ErrorKind, Result, Shape, SqlType, Zone};

/// One call site: its argument types and constants, and the host's settings and files.
/// `initialize`, `return_type`, `columns` and `argument_types` receive it.
///
/// ```
/// use udfkit::prelude::*;
/// # use udfkit_eval::assert_sql;
///
/// struct Explained(String);
///
/// #[udf]
/// impl Explained {
///     fn initialize(call: &Call) -> Result<Self> {
///         let (unit, style) = (call.constant::<&str>(1)?, call.config("style").unwrap_or("plain"));
///         Ok(Self(format!("{} {unit} as {}, {style}", call.given_types()[0], call.types()[0])))
///     }
///
///     fn evaluate(&self, _amount: f64, _unit: &str) -> &str {
///         &self.0
///     }
/// }
///
/// assert_sql!("SELECT explained(1, 'kg')", "int kg as double, plain");
/// ```
#[derive(Clone)]
pub struct Call {
    name: String,
    given_types: Vec<SqlType>,
    pub(crate) types: Vec<SqlType>,
    pub(crate) constants: Vec<Option<Column>>,
    /// The same constants with their timestamps in UTC, made when one is read as an instant.
    constants_in_utc: Vec<OnceLock<Column>>,
    pub(crate) result_type: SqlType,
    context: Arc<Context>,
    pub(crate) is_planning: bool,
    asked: Arc<Asked>,
}

/// What the hooks have asked a call for.
#[derive(Default)]
struct Asked {
    settings: Mutex<BTreeSet<String>>,
    /// A shared file, while the query was being planned.
    file: AtomicBool,
    /// Whether a hook has asked for the value of an argument that is no constant.
    missing_constant: AtomicBool,
}

impl Call {
    /// The function's SQL name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of arguments.
    pub fn len(&self) -> usize {
        self.types.len()
    }

    /// Whether there are no arguments.
    pub fn is_empty(&self) -> bool {
        self.types.is_empty()
    }

    /// The arguments' types, as the function receives them. In `argument_types`, as they were written.
    pub fn types(&self) -> &[SqlType] {
        &self.types
    }

    /// The arguments' types before any conversion.
    pub fn given_types(&self) -> &[SqlType] {
        &self.given_types
    }

    /// The result's type; a table function's is a struct of its columns. In `return_type` and
    /// `columns` it is the one that the Rust type implies, or void if that implies none.
    pub fn result_type(&self) -> &SqlType {
        &self.result_type
    }

    /// Whether there is an argument at `index`, counted from 0, and it is a constant.
    pub fn is_constant(&self, index: usize) -> bool {
        self.constants.get(index).is_some_and(Option::is_some)
    }

    /// The value of the argument at `index`, counted from 0, as its parameter's type. It is an error
    /// if the argument is no constant, or is NULL and `T` is no `Option`.
    pub fn constant<'a, T: Element<'a>>(&'a self, index: usize) -> Result<T> {
        let (shape, place) = (T::shape(), index + 1);
        match self.constants.get(index) {
            None => bail!("there is no argument {place}"),
            Some(None) => {
                self.asked.missing_constant.store(true, Relaxed);
                bail!(NeedsConstant: "argument {place} must be a constant")
            }
            Some(Some(value)) if value.is_null(0) => {
                T::null().ok_or_else(|| format!("argument {place} must not be NULL").into())
            }
            Some(Some(value)) if !shape.accepts(value.sql_type()) => {
                bail!("argument {place} must be {shape}, not {}", value.sql_type())
            }
            Some(Some(value)) if !shape.admits(value, 0) => {
                bail!("argument {place} must not hold a NULL")
            }
            Some(Some(value)) if shape.has_instants() => {
                Ok(T::read_at(self.in_utc(index, value, &shape)?, 0))
            }
            Some(Some(value)) => Ok(T::read_at(value, 0)),
        }
    }

    fn in_utc(&self, index: usize, constant: &Column, shape: &Shape) -> Result<&Column> {
        let zone = self.zone()?;
        Ok(self.constants_in_utc[index].get_or_init(|| {
            let mut shifted = constant.clone();
            shape.shift_instants(&mut shifted, &|local| local.local_to_utc(&zone));
            shifted
        }))
    }

    /// A setting of the host: `SET key=value`, `--hiveconf`, or the job's configuration.
    pub fn config(&self, key: &str) -> Option<&str> {
        let mut read = lock(&self.asked.settings);
        if !read.contains(key) {
            read.insert(key.to_owned());
        }
        self.context.config.get(key).map(String::as_str)
    }

    /// When the query began, in milliseconds since 1970: the same for all its calls and threads.
    pub fn query_start(&self) -> Result<i64> {
        let start = self.config(START_KEY);
        start.map_or_else(|| Ok(Utc::now().timestamp_millis()), |millis| Ok(millis.parse()?))
    }

    /// The session's time zone, in which dates and timestamps are wall-clock time.
    pub fn zone(&self) -> Result<Zone> {
        self.config(ZONE_KEY);
        self.context.zone()
    }

    /// What `load` makes of the file `name`. Every thread shares it, and it is loaded again only if
    /// the file changes, or after no call has used it for a while.
    ///
    /// A `load` that captures nothing is shared by all calls. One that captures something is shared
    /// only by calls of this function with the same types, constants and settings: see also
    /// [`shared_by_key`](Self::shared_by_key).
    ///
    /// `name` is looked for among the host's files (ADD FILE, a JAR's `resources/`), then as a path.
    /// Call it from `initialize`, with `?`: planning a query stops there, and loads nothing.
    #[track_caller]
    pub fn shared<T: Send + Sync + 'static>(
        &self,
        name: &str,
        load: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<Arc<T>> {
        self.refuse_while_planning(name)?;
        let sharers =
            if size_of_val(&load) == 0 { Some(Sharers::All) } else { Sharers::like(self) };
        load_once(self, name, sharers, load)
    }

    /// As [`shared`](Self::shared), but shared by all calls whose keys print alike. `key` must hold
    /// everything that `load` captures and depends on.
    #[track_caller]
    pub fn shared_by_key<T: Send + Sync + 'static>(
        &self,
        name: &str,
        key: impl Debug,
        load: impl FnOnce(&Path) -> Result<T>,
    ) -> Result<Arc<T>> {
        self.refuse_while_planning(name)?;
        load_once(self, name, Some(Sharers::WithKey(format!("{key:?}"))), load)
    }

    fn refuse_while_planning(&self, name: &str) -> Result<()> {
        if self.is_planning {
            self.asked.file.store(true, Relaxed);
            bail!("`{name}` is not loaded just to plan a query: ask for it in `initialize`");
        }
        Ok(())
    }
}

/// For binding and the drivers.
impl Call {
    pub(crate) fn new(name: &str, arguments: &[Argument], context: &Context) -> Self {
        let types: Vec<SqlType> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        Self {
            name: name.to_owned(),
            given_types: types.clone(),
            types,
            constants: arguments.iter().map(|argument| argument.constant.clone()).collect(),
            constants_in_utc: vec![OnceLock::new(); arguments.len()],
            result_type: SqlType::Void,
            context: Arc::new(context.clone()),
            is_planning: true,
            asked: Arc::default(),
        }
    }

    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    /// Runs an author's `initialize`.
    #[inline]
    pub(crate) fn initialize<T>(&self, initialize: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let outer = CAPTURING_LOADS.replace(Some(0));
        let made = contain(|| initialize(self));
        CAPTURING_LOADS.set(outer);
        made.map_err(|error| self.hook_failure(error, ErrorKind::Failed))
    }

    /// Gives a hook's error its kind, which the author's own error type does not carry.
    #[cold]
    pub(crate) fn hook_failure(&self, error: Error, usual: ErrorKind) -> Error {
        let lacked_constant = self.asked.missing_constant.load(Relaxed);
        error.or_kind(if lacked_constant { ErrorKind::NeedsConstant } else { usual })
    }

    /// Whether a hook has asked for a shared file while planning, since this was last asked.
    pub(crate) fn take_wish_for_file(&self) -> bool {
        self.asked.file.swap(false, Relaxed)
    }

    pub(crate) fn settings_read(&self) -> Vec<String> {
        lock(&self.asked.settings).iter().cloned().collect()
    }
}
