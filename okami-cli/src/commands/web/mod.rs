//! `okami web`: serves the page, and passes what it asks on to the workspace.

mod assets;
mod calls;
mod link;
mod routes;
mod socket;
mod viewer;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::sync::Arc;
use std::time::Duration;

use okami_core::{ErrorCode, Workspace};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use self::calls::Operations;
use self::routes::Server;
use crate::failure::{Failure, Result};
use crate::open;

/// The most connections at once, sockets included. More wait for their turn.
const CONNECTIONS: usize = 256;

pub(super) fn run(workspace: Workspace, port: u16, opens: bool, json: bool) -> Result<()> {
    let door = Arc::new(workspace.door()?);
    assets::check_built()?;
    open::warn_of_settings(&workspace);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(failed)?.block_on(async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| {
            let message =
                format_args!("cannot listen on port {port}: {error}; give another --port");
            Failure::new(ErrorCode::Io, message)
        })?;
        let port = listener.local_addr().map_err(failed)?.port();
        let address = SocketAddrV4::new(Ipv4Addr::LOCALHOST, port);
        let operations = Operations::new(&workspace)?;
        link::offer(Arc::clone(&door), address, opens, json)?;
        accept(listener, Arc::new(Server { workspace, operations, door, address })).await;
        Ok(())
    })
}

fn failed(cause: io::Error) -> Failure {
    Failure::new(ErrorCode::Io, format_args!("cannot start the server: {cause}"))
}

async fn accept(listener: TcpListener, server: Arc<Server>) {
    let room = Arc::new(Semaphore::new(CONNECTIONS));
    while let Ok(place) = Arc::clone(&room).acquire_owned().await {
        match listener.accept().await {
            Ok((stream, SocketAddr::V4(client))) => {
                tokio::spawn(routes::serve(Arc::clone(&server), stream, client, place));
            }
            Ok(_) => {}
            Err(error) => {
                log::warn!("cannot accept a connection: {error}");
                // With no file descriptor left, it would fail again at once.
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}
