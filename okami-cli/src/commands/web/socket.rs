//! Turning a request into a WebSocket.

use hyper::body::Incoming;
use hyper::header::{HeaderValue, SEC_WEBSOCKET_PROTOCOL};
use hyper::upgrade::Upgraded;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

pub(super) type Socket = WebSocketStream<TokioIo<Upgraded>>;

pub(super) const PROTOCOL: &str = "okami";
/// The most bytes in a message from the page. A larger one closes its socket.
const MESSAGE_BYTES: usize = 1 << 20;

/// Gives the socket to `serve` once the response has gone out.
pub(super) fn upgrade<Body: Default, Served: Future<Output = ()> + Send>(
    request: Request<Incoming>,
    serve: impl FnOnce(Socket) -> Served + Send + 'static,
) -> Result<Response<Body>, String> {
    let mut response =
        create_response_with_body(&request, Body::default).map_err(|error| error.to_string())?;
    response.headers_mut().insert(SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_static(PROTOCOL));
    let limit = Some(MESSAGE_BYTES);
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    tokio::spawn(async move {
        if let Ok(stream) = hyper::upgrade::on(request).await {
            let stream = TokioIo::new(stream);
            serve(Socket::from_raw_socket(stream, Role::Server, Some(config)).await).await;
        }
    });
    Ok(response)
}
