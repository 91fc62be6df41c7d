//! What a host tells the functions that it binds.

use std::collections::BTreeMap;
use std::path::PathBuf;

use chrono::Utc;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A time zone: a name such as `Europe/Paris`, or an offset such as `+02:00`. It implements chrono's `TimeZone`.
pub type Zone = arrow_array::timezone::Tz;

/// The setting that holds the start of the query, in milliseconds since 1970.
pub(crate) const START_KEY: &str = "udfkit.query.start";
pub(crate) const ZONE_KEY: &str = "hive.local.time.zone";

/// A host's settings and files.
///
/// ```
/// use udfkit::chrono::TimeZone;
///
/// let mut context = udfkit::Context::default();
/// context.config.insert("hive.local.time.zone".into(), "+02:00".into());
/// let epoch = context.zone()?.timestamp_opt(0, 0).unwrap();
/// assert_eq!(epoch.time().to_string(), "02:00:00");
/// # Ok::<(), udfkit::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Context {
    /// What [`Call::config`](crate::Call::config) reads.
    pub config: BTreeMap<String, String>,
    /// The files, and folders of files, in which [`Call::shared`](crate::Call::shared) looks.
    pub files: Vec<PathBuf>,
    /// Whether the host takes string views, so that a returned slice of an argument needs no copy.
    pub string_views: bool,
}

impl Context {
    /// Whether a pure function's result may serve for other rows with the same arguments. The
    /// setting `udfkit.reuse_results=false` forbids it.
    pub fn reuses_results(&self) -> bool {
        self.is_on("udfkit.reuse_results")
    }

    pub(crate) fn is_on(&self, key: &str) -> bool {
        self.config.get(key).is_none_or(|value| value != "false")
    }

    /// Makes now the [start](crate::Call::query_start) of the calls that are bound from here on,
    /// unless the setting `udfkit.query.start` already gives one.
    pub fn start_query(&mut self) {
        let now = || Utc::now().timestamp_millis().to_string();
        self.config.entry(START_KEY.to_owned()).or_insert_with(now);
    }

    /// The session's time zone: the setting `hive.local.time.zone`, or UTC.
    pub fn zone(&self) -> Result<Zone> {
        self.zone_unless_utc()?.map_or_else(|| Ok("+00:00".parse()?), Ok)
    }

    pub(crate) fn zone_unless_utc(&self) -> Result<Option<Zone>> {
        // Hive's own default, LOCAL, names no zone.
        let Some(name) =
            self.config.get(ZONE_KEY).filter(|name| !["UTC", "LOCAL", ""].contains(&name.as_str()))
        else {
            return Ok(None);
        };
        let offset =
            ["GMT", "UTC"].iter().find_map(|prefix| name.strip_prefix(prefix)?.parse().ok());
        let zone = offset.or_else(|| long_zone_name(name).parse().ok());
        zone.map(Some).ok_or_else(|| {
            Error::new(format_args!(
                "{ZONE_KEY} is `{name}`, not a zone such as Europe/Paris or +02:00"
            ))
        })
    }
}

/// The time zone database's name for one of Java's three-letter zones. Any other name stays as it is.
///
/// ```
/// assert_eq!(udfkit::text::long_zone_name("IST"), "Asia/Kolkata");
/// assert_eq!(udfkit::text::long_zone_name("Europe/Paris"), "Europe/Paris");
/// ```
pub fn long_zone_name(name: &str) -> &str {
    match name {
        "ACT" => "Australia/Darwin",
        "AET" => "Australia/Sydney",
        "AGT" => "America/Argentina/Buenos_Aires",
        "ART" => "Africa/Cairo",
        "AST" => "America/Anchorage",
        "BET" => "America/Sao_Paulo",
        "BST" => "Asia/Dhaka",
        "CAT" => "Africa/Harare",
        "CNT" => "America/St_Johns",
        "CST" => "America/Chicago",
        "CTT" => "Asia/Shanghai",
        "EAT" => "Africa/Addis_Ababa",
        "ECT" => "Europe/Paris",
        "IET" => "America/Indiana/Indianapolis",
        "IST" => "Asia/Kolkata",
        "JST" => "Asia/Tokyo",
        "MIT" => "Pacific/Apia",
        "NET" => "Asia/Yerevan",
        "NST" => "Pacific/Auckland",
        "PLT" => "Asia/Karachi",
        "PNT" => "America/Phoenix",
        "PRT" => "America/Puerto_Rico",
        "PST" => "America/Los_Angeles",
        "SST" => "Pacific/Guadalcanal",
        "VST" => "Asia/Ho_Chi_Minh",
        _ => name,
    }
}
