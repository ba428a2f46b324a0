//! The operations of a process.

use okami_core::{Poll, Process};

use crate::arguments::{Arguments, With};
use crate::failure::Result;
use crate::handle::{Object, Reply, json, object, unknown};

pub(crate) fn call(process: &Process, operation: &str, given: &Arguments) -> Result<Reply> {
    match operation {
        "id" => json(process.id()),
        "info" => json(process.info()?),
        "poll" => {
            let poll = Poll::new()
                .with(given.get("since")?, Poll::since)
                .with(given.get("max_chars")?, Poll::max_chars);
            json(process.poll(poll)?)
        }
        "wait" => json(process.wait(given.wait()?)?),
        "log" => json(process.log(given.log()?)?),
        "follow" => {
            let follow = process.follow(given.get("lines")?)?;
            let follow = if given.get("so_far")? { follow.so_far() } else { follow };
            object(Object::Follow(Box::new(follow.into())))
        }
        "write" => json(process.write(given.input()?)?),
        "attach" => object(Object::Viewer(process.attach(given.attach()?)?.into())),
        "signal" => json(process.signal(given.parse("signal")?)?),
        "kill" => json(process.kill(given.seconds("grace")?)?),
        _ => unknown(operation),
    }
}
