//! Answering HTTP requests, and refusing all that are not the person's own page's.

use std::convert::Infallible;
use std::net::SocketAddrV4;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use okami_core::{Door, ErrorCode, Visitor, Workspace};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::sync::{OnceCell, OwnedSemaphorePermit};

use super::calls::{self, Operations};
use super::{assets, socket, viewer};

type Request = hyper::Request<Incoming>;
type Response = hyper::Response<Full<Bytes>>;

/// The most bytes in a request's line and headers. A browser sends the cookies of every port.
const HEAD_BYTES: usize = 64 << 10;
/// How long those may take to come, and so how long a connection may be idle.
const HEAD_TIMEOUT: Duration = Duration::from_secs(10);

/// xterm.js writes its colours into style elements. No style can load anything.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";
const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", CONTENT_POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
];

pub(super) struct Server {
    pub workspace: Workspace,
    pub operations: Operations,
    pub door: Arc<Door>,
    pub address: SocketAddrV4,
}

struct Connection {
    server: Arc<Server>,
    client: SocketAddrV4,
    visitor: OnceCell<Visitor>,
    /// Its share of the limit on connections, which a socket goes on holding.
    _place: OwnedSemaphorePermit,
}

struct Refusal(StatusCode, String);

impl From<okami_core::Error> for Refusal {
    fn from(error: okami_core::Error) -> Refusal {
        let status = match error.code() {
            ErrorCode::NotFound => StatusCode::UNAUTHORIZED,
            ErrorCode::NotOwner => StatusCode::FORBIDDEN,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Refusal(status, error.to_string())
    }
}

pub(super) async fn serve(
    server: Arc<Server>,
    stream: TcpStream,
    client: SocketAddrV4,
    place: OwnedSemaphorePermit,
) {
    // An echo must not wait for more to send with it.
    let _ = stream.set_nodelay(true);
    let connection =
        Arc::new(Connection { server, client, visitor: OnceCell::new(), _place: place });
    let service = service_fn(move |request| answer(Arc::clone(&connection), request));
    let served = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIMEOUT)
        .max_header_size(HEAD_BYTES)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades();
    if let Err(error) = served.await {
        log::debug!("a connection has failed: {error}");
    }
}

async fn answer(connection: Arc<Connection>, request: Request) -> Result<Response, Infallible> {
    let mut response =
        route(connection, request).await.unwrap_or_else(|Refusal(status, message)| {
            let mut response = json_response(&json!({"error": {"message": message}}));
            *response.status_mut() = status;
            response
        });
    let headers = HEADERS
        .map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)));
    response.headers_mut().extend(headers);
    Ok(response)
}

async fn route(connection: Arc<Connection>, request: Request) -> Result<Response, Refusal> {
    check_origin(&request)?;
    if !hyper::body::Body::is_end_stream(request.body()) {
        return Err(Refusal(StatusCode::PAYLOAD_TOO_LARGE, "no request has a body".into()));
    }
    let (door, path) = (&connection.server.door, request.uri().path());
    if let (&Method::GET, Some((kind, bytes))) = (request.method(), assets::find(path)) {
        return Ok(response(kind, bytes));
    }
    let Some(secret) = bearer(&request) else {
        let message = "this takes a session; open the link that `okami web` prints";
        return Err(Refusal(StatusCode::UNAUTHORIZED, message.into()));
    };
    let visitor = connection.visitor().await?;
    if (request.method(), path) == (&Method::POST, "/session") {
        return Ok(json_response(&json!({"token": door.trade(secret, visitor)?})));
    }
    door.admit(secret, visitor)?;
    let upgraded = match (request.method(), path) {
        (&Method::GET, "/session") => return Ok(json_response(&json!({}))),
        (&Method::GET, "/calls") => socket::upgrade(request, |socket| async move {
            calls::serve(&connection.server.operations, socket).await;
        }),
        (&Method::GET, "/viewer") => socket::upgrade(request, |socket| async move {
            viewer::serve(connection.server.workspace.clone(), socket).await;
            drop(connection);
        }),
        _ => return Err(Refusal(StatusCode::NOT_FOUND, "there is nothing at this path".into())),
    };
    upgraded.map_err(|cause| Refusal(StatusCode::BAD_REQUEST, cause))
}

impl Connection {
    async fn visitor(&self) -> Result<Visitor, Refusal> {
        let (client, server) = (self.client, self.server.address);
        let ask = || tokio::task::spawn_blocking(move || Visitor::of(client, server));
        let visitor = self.visitor.get_or_try_init(ask).await.copied();
        visitor.map_err(|error| Refusal(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
    }
}

fn text(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Refuses a name that somebody's DNS could point here, and a request that another page has made.
/// Any port will do in `Host`, since a tunnel may have another at its near end.
fn check_origin(request: &Request) -> Result<(), Refusal> {
    let host = text(request, header::HOST).unwrap_or_default();
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    if !["127.0.0.1", "localhost"].contains(&name) || port.parse::<u16>().is_err() {
        return Err(Refusal(StatusCode::FORBIDDEN, "Host must be 127.0.0.1 or localhost".into()));
    }
    // A browser names the origin in all but a plain GET.
    let is_plain = request.method() == Method::GET && text(request, header::UPGRADE).is_none();
    match text(request, header::ORIGIN) {
        None if is_plain => Ok(()),
        Some(origin) if origin.strip_prefix("http://") == Some(host) => Ok(()),
        _ => Err(Refusal(StatusCode::FORBIDDEN, "Origin must be this server's own".into())),
    }
}

/// The code or the token. It is no cookie, which a browser would send to every port of this host.
/// A page can set no header on a socket but its list of protocols.
fn bearer(request: &Request) -> Option<&str> {
    let of_socket = || {
        let offered = text(request, header::SEC_WEBSOCKET_PROTOCOL)?;
        offered.strip_prefix(socket::PROTOCOL)?.strip_prefix(',').map(str::trim)
    };
    text(request, header::AUTHORIZATION)
        .and_then(|it| it.strip_prefix("Bearer "))
        .or_else(of_socket)
}

fn json_response(body: &Value) -> Response {
    response("application/json", body.to_string().into())
}

fn response(kind: &'static str, body: Bytes) -> Response {
    let mut response = Response::new(Full::new(body));
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}
