//! Functions that depend on the session's zone, where the oracle always runs in UTC.

use udfkit_eval::Session;

#[test]
fn times_are_read_and_written_in_the_sessions_zone() {
    for (zone, expression, expected) in [
        ("Europe/Paris", "from_unixtime(0)", "1970-01-01 01:00:00"),
        ("Europe/Paris", "unix_timestamp('2020-07-01 02:00:00')", "1593561600"),
        ("Europe/Paris", "unix_timestamp(date '2020-07-01')", "1593554400"),
        ("Europe/Paris", "unix_timestamp('2020-07-01 Z', 'yyyy-MM-dd X')", "1593561600"),
        ("Europe/Paris", "date_format('2020-07-01', 'HH z XXX')", "00 CEST +02:00"),
        // The hour that came twice.
        ("Europe/Paris", "from_unixtime(1603585800, 'HH:mm Z')", "02:30 +0200"),
        ("Europe/Paris", "from_unixtime(1603589400, 'HH:mm Z')", "02:30 +0100"),
        // Summer time goes on past the last year that the zone database lists.
        ("Europe/Paris", "unix_timestamp('2200-07-01 02:00:00')", "7273756800"),
        ("Europe/Paris", "cast(timestamp '2200-07-01 02:00:00' AS bigint)", "7273756800"),
        ("Europe/Paris", "cast(7273756800.0 AS timestamp)", "2200-07-01 02:00:00"),
        ("IST", "from_unixtime(0)", "1970-01-01 05:30:00"),
        ("PST", "cast(0.0 AS timestamp)", "1969-12-31 16:00:00"),
        // The session's own zone has the first claim to an abbreviation.
        ("Asia/Kolkata", "unix_timestamp('2020-07-01 12 IST', 'yyyy-MM-dd HH z')", "1593585000"),
        ("Asia/Shanghai", "unix_timestamp('2020-07-01 12 CST', 'yyyy-MM-dd HH z')", "1593576000"),
        ("Europe/Paris", "unix_timestamp('2020-07-01 12 CET', 'yyyy-MM-dd HH z')", "1593601200"),
        ("-03:30", "from_unixtime(0, 'd HH:mm z')", "31 20:30 GMT-03:30"),
        ("Asia/Tokyo", "unix_timestamp(current_timestamp()) - unix_timestamp()", "0"),
    ] {
        let mut session = Session::new().unwrap();
        session.set("hive.local.time.zone", zone);
        let rows = session.sql(&format!("SELECT {expression}")).unwrap();
        assert_eq!(rows.to_hive_text().trim_end(), expected, "{expression} in {zone}");
    }
}
