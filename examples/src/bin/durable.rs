//! A job that outlives its host: kill this program, and `okami ps` still has the job.

use okami_core::{Start, Wait, Workspace};

fn main() -> okami_core::Result<()> {
    okami_core::init();
    let agent = Workspace::open(".")?.agent("builder")?;
    let job = agent.start(Start::new("until [ -e go ]; do sleep 0.1; done; exit 7").name("job"))?;
    println!("started {}", job.id());
    println!("{}", job.wait(Wait::new())?.polled.process.state);
    Ok(())
}
