//! Standard input and output, as the protocol's library takes them.

use std::io::{self, Write};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::sync::{mpsc, oneshot};

use super::input;

/// Reading and writing have a thread each, so that neither waits behind the calls.
pub(super) struct Stdio {
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    outgoing: std::sync::mpsc::Sender<(String, oneshot::Sender<io::Result<()>>)>,
}

impl Stdio {
    /// `at_end` is called once the input has ended.
    pub(super) fn open(at_end: impl FnOnce() + Send + 'static) -> io::Result<Stdio> {
        let (to_server, incoming) = mpsc::channel(1);
        std::thread::Builder::new().spawn(move || {
            let read = input::read(io::stdin().lock(), move |incoming| match incoming {
                Ok(message) => to_server.blocking_send(message).is_ok(),
                Err(error) => write_line(&error.to_string()).is_ok(),
            });
            if let Err(error) = read {
                log::warn!("cannot read stdin: {error}");
            }
            at_end();
        })?;
        let (outgoing, lines) = std::sync::mpsc::channel::<(String, oneshot::Sender<_>)>();
        std::thread::Builder::new().spawn(move || {
            for (line, written) in lines {
                if let Err(Err(error)) = written.send(write_line(&line)) {
                    log::warn!("cannot write to stdout: {error}");
                }
            }
        })?;
        Ok(Stdio { incoming, outgoing })
    }
}

fn write_line(line: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    writeln!(output, "{line}").and_then(|()| output.flush())
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (written, result) = oneshot::channel();
        let queued =
            serde_json::to_string(&message).map(|line| self.outgoing.send((line, written)));
        async move {
            queued?.map_err(|_| io::ErrorKind::BrokenPipe)?;
            result.await.map_err(io::Error::other)?
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
