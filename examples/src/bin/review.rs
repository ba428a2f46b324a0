//! A maintainer runs a check on a database, and a reviewer reads the evidence and can change nothing.
//!
//! Run it in an empty folder, with `sqlite3` installed. The terminal stays open, so afterwards the
//! person can look at `okami graph` and step in with `okami attach db`.

use okami_core::{Connection, Guardrail, OpenTerminal, View, Workspace};

const ORDERS: &str = "create table if not exists orders (id integer primary key, total integer); \
                      replace into orders values (1, 250), (2, -40), (3, 90);";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    okami_core::init();
    std::fs::write("plan.md", "No order may have a negative total.\n")?;
    std::fs::write("check.sql", "select 'negative: order ' || id from orders where total < 0;\n")?;

    let person = Workspace::open(".")?;
    person.add_spec("plan", "plan.md")?;
    person.add_agent("maintainer")?;
    person.add_agent("reviewer")?;
    person.add_terminal("db")?;
    person.add_file("check", "check.sql")?;
    for connection in [
        Connection::new("plan", "maintainer"),
        Connection::new("maintainer", "reviewer"),
        Connection::new("maintainer", "db"),
        Connection::new("db", "check").with_env("CHECK_SQL"),
        Connection::new("reviewer", "db").with_guardrail(Guardrail::TerminalReadOnly),
    ] {
        person.connect(connection)?;
    }
    println!("{}", person.graph()?);

    let db = person.agent("maintainer")?.open_terminal(OpenTerminal::new("db").shell("sh"))?;
    db.run(format!("sqlite3 shop.db '{ORDERS}'").as_str())?;
    let check = db.run(r#"sqlite3 shop.db < "$CHECK_SQL""#)?.command;
    println!("The maintainer's check found: {}", check.output);

    let db = person.agent("reviewer")?.terminal("db")?;
    println!("The reviewer reads:\n{}", db.read(View::tail(3))?.page.text);
    if let Err(refusal) = db.run("sqlite3 shop.db 'delete from orders where total < 0'") {
        println!("The reviewer is refused: {refusal}");
    }
    Ok(())
}
