//! The socket of one terminal in the page, which is one more viewer.
//!
//! Binary messages are keys one way, and output the other. The rest is JSON.

use std::sync::Arc;

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use okami_core::{Attach, Error, Result, Viewer, Workspace};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Semaphore;
use tokio_tungstenite::tungstenite::Message;

use super::socket::Socket;

/// Output goes in pieces of this size at most, and so many may be on their way undrawn. A page that
/// falls behind then makes its keeper skip to a repaint, and slows nobody.
const PIECE_BYTES: usize = 64 << 10;
const UNDRAWN_PIECES: usize = 16;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Request {
    /// It comes first, with a process's id and the columns and rows.
    Attach(String, u16, u16),
    Resize(u16, u16),
    /// One more piece has been drawn.
    Drawn,
}

/// Ends the thread that reads, which has a share in the viewer.
struct Detach(Arc<Viewer>);

impl Drop for Detach {
    fn drop(&mut self) {
        self.0.detach();
    }
}

pub(super) async fn serve(workspace: Workspace, socket: Socket) {
    let (mut sink, mut stream) = socket.split();
    if let Err(error) = relay(workspace, &mut sink, &mut stream).await {
        let _ = sink.send(Message::text(json!({"error": error}).to_string())).await;
    }
    let _ = sink.close().await;
}

async fn relay(
    workspace: Workspace,
    sink: &mut SplitSink<Socket, Message>,
    stream: &mut SplitStream<Socket>,
) -> Result<()> {
    let Some(Ok(first)) = stream.next().await else { return Ok(()) };
    let Request::Attach(id, cols, rows) = parse(&first.into_data())? else {
        return Err(Error::invalid("the first message must attach"));
    };
    let viewer = blocking(move || workspace.process(&id)?.attach(Attach::new(cols, rows))).await?;
    let (Detach(viewer), room) = (&Detach(Arc::new(viewer)), Semaphore::new(UNDRAWN_PIECES));
    tokio::select! {
        ended = send_output(viewer, sink, &room) => ended,
        ended = take_input(viewer, stream, &room) => ended,
    }
}

async fn send_output(
    viewer: &Arc<Viewer>,
    sink: &mut SplitSink<Socket, Message>,
    room: &Semaphore,
) -> Result<()> {
    loop {
        let viewer = Arc::clone(viewer);
        let Some(output) = blocking(move || Ok(viewer.read())).await? else { return Ok(()) };
        for piece in output.chunks(PIECE_BYTES) {
            let Ok(place) = room.acquire().await else { return Ok(()) };
            place.forget();
            if sink.send(Message::binary(piece.to_vec())).await.is_err() {
                return Ok(());
            }
        }
    }
}

async fn take_input(
    viewer: &Arc<Viewer>,
    stream: &mut SplitStream<Socket>,
    room: &Semaphore,
) -> Result<()> {
    while let Some(Ok(message)) = stream.next().await {
        let viewer = Arc::clone(viewer);
        match message {
            Message::Binary(keys) => blocking(move || viewer.send_keys(&keys)).await?,
            Message::Text(text) => match parse(text.as_bytes())? {
                Request::Resize(cols, rows) => blocking(move || viewer.resize(cols, rows)).await?,
                Request::Drawn if room.available_permits() < UNDRAWN_PIECES => room.add_permits(1),
                Request::Drawn => {}
                Request::Attach(..) => {
                    return Err(Error::invalid("this socket is attached already"));
                }
            },
            _ => {}
        }
    }
    Ok(())
}

fn parse(message: &[u8]) -> Result<Request> {
    serde_json::from_slice(message)
        .map_err(|error| Error::invalid(format!("this is no request: {error}")))
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Error::io("serve a terminal", error))?
}
