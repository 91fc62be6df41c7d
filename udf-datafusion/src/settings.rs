//! Carries a session's settings and files to the functions.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use datafusion::config::{ConfigEntry, ConfigExtension, ConfigOptions, ExtensionOptions};
use datafusion::error::Result;
use datafusion::prelude::SessionContext;
use udfkit_core::Context;

const OWN_SETTINGS: [&str; 3] = ["evaluate_batch", "reuse_results", "query.start"];

/// What `SET udfkit.KEY = …` and [`add_file`] have stored.
#[derive(Clone, Debug, Default)]
struct Settings(Context);

impl ConfigExtension for Settings {
    const PREFIX: &'static str = "udfkit";
}

impl ExtensionOptions for Settings {
    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }

    fn cloned(&self) -> Box<dyn ExtensionOptions> {
        Box::new(self.clone())
    }

    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        // DataFusion has taken the prefix off, but udfkit's own settings have it in their names.
        let is_own = OWN_SETTINGS.contains(&key);
        let key = if is_own { format!("{}.{key}", Self::PREFIX) } else { key.to_owned() };
        self.0.config.insert(key, value.to_owned());
        Ok(())
    }

    fn entries(&self) -> Vec<ConfigEntry> {
        let entry = |(key, value): (&String, &String)| ConfigEntry {
            key: format!("{}.{}", Self::PREFIX, key.strip_prefix("udfkit.").unwrap_or(key)),
            value: Some(value.clone()),
            description: "A setting that udfkit functions read",
        };
        self.0.config.iter().map(entry).collect()
    }
}

/// Adds a file, or a folder of files, to those that functions open with `call.shared`.
pub fn add_file(ctx: &SessionContext, path: impl Into<PathBuf>) {
    let state = ctx.state_ref();
    edit(state.write().config_mut().options_mut(), |context| context.files.push(path.into()));
}

/// Changes the stored settings. After it, `SET` knows their prefix.
pub(crate) fn edit(options: &mut ConfigOptions, change: impl FnOnce(&mut Context)) {
    let mut settings: Settings = options.extensions.get().cloned().unwrap_or_default();
    change(&mut settings.0);
    options.extensions.insert(settings);
}

/// The context in which a session's calls are bound.
pub(crate) fn context(options: &ConfigOptions) -> Context {
    let Settings(mut context) = options.extensions.get().cloned().unwrap_or_default();
    if let Some(zone) = &options.execution.time_zone {
        context.config.entry("hive.local.time.zone".into()).or_insert(zone.as_str().to_owned());
    }
    context
}

/// The settings of one run of a query.
pub(crate) struct Query {
    pub context: Arc<Context>,
    /// The session's options, with `context` as their settings.
    pub options: Arc<ConfigOptions>,
}

impl Query {
    pub fn starting_now(options: &ConfigOptions) -> Self {
        let mut context = context(options);
        context.start_query();
        let mut options = options.clone();
        edit(&mut options, |settings| settings.clone_from(&context));
        Self { context: Arc::new(context), options: Arc::new(options) }
    }
}
