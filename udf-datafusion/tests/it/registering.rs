//! What registering adds and what it leaves alone.

use datafusion::prelude::SessionContext;
use udfkit_datafusion::{register, register_hive};

use crate::{config, fails, hive_session, registry, rows, session, with_functions};

#[tokio::test]
async fn datafusions_own_functions_are_never_replaced_silently() {
    for name in ["abs", "sum", "row_number", "range"] {
        let (ctx, mut registry) = (SessionContext::new(), registry());
        registry.insert_as(name, registry.get("halve").unwrap().clone());
        let message = register(&ctx, &registry).unwrap_err().to_string();
        assert!(message.contains(&format!("already has a function named {name}")), "{message}");
        fails(&ctx, "SELECT halve(2)", "Invalid function").await;
    }
    let (ctx, mut registry) = (SessionContext::new(), registry());
    registry.insert_as("abs", registry.get("halve").unwrap().clone());
    ctx.deregister_udf("abs");
    register(&ctx, &registry).unwrap();
    assert_eq!(rows(&ctx, "SELECT abs(-8)").await, ["-4"]);
}

#[tokio::test]
async fn hives_library_is_a_separate_call() {
    let sql = "SELECT substr('hello', 0, 2), concat('a', NULL), log(100) > 4";
    assert_eq!(rows(&session(), sql).await, ["h a false"]);
    fails(&session(), "SELECT soundex('Robert')", "Invalid function").await;
    assert_eq!(rows(&hive_session(), sql).await, ["he NULL true"]);
}

#[tokio::test]
async fn registering_keeps_the_session_and_can_be_repeated() {
    let ctx = session();
    rows(&ctx, "CREATE TABLE t AS VALUES ('Robert')").await;
    register_hive(&ctx, &registry()).unwrap();
    let ctx = with_functions(ctx);
    assert_eq!(rows(&ctx, "SELECT tail(soundex(column1)) FROM t").await, ["163"]);
}

#[tokio::test]
async fn documentation_carries_over() {
    let ctx =
        with_functions(SessionContext::new_with_config(config().with_information_schema(true)));
    let state = ctx.state();
    let documentation = state.aggregate_functions()["tally"].documentation().unwrap();
    assert_eq!(documentation.description.trim(), "Adds whole numbers, and gives 0 for none.");
    assert_eq!(documentation.syntax_example, "tally(x bigint) -> bigint");
    let listed = rows(&ctx, "SHOW FUNCTIONS LIKE 'tally'").await;
    assert!(listed.concat().contains("Adds whole numbers"), "{listed:?}");
}
