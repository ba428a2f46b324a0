//! A port that leads to sshd, over a network that a test can spoil.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weather {
    Fine,
    /// Each connection is cut after a random number of bytes.
    Stormy,
    /// No connection is taken.
    Down,
}

pub(super) struct Network {
    pub port: u16,
    state: Arc<Mutex<State>>,
}

struct State {
    weather: Weather,
    random: fastrand::Rng,
    connections: Vec<Connection>,
    is_over: bool,
}

struct Connection {
    client: TcpStream,
    /// How many more bytes get through in a storm.
    budget: usize,
    /// Nothing gets through, and neither end is told.
    is_silent: bool,
}

impl Network {
    /// Logins have `home`, and no okami on their `PATH`.
    pub(super) fn start(ssh: &str, home: &Path) -> Network {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let seed = std::env::var("OKAMI_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
        let random = fastrand::Rng::with_seed(seed);
        let state = Arc::new(Mutex::new(State {
            weather: Weather::Fine,
            random,
            connections: Vec::new(),
            is_over: false,
        }));
        let stores = std::env::var("XDG_STATE_HOME").unwrap();
        let variables = format!(
            "SetEnv=\"HOME={}\" \"XDG_STATE_HOME={stores}\" PATH=/usr/bin:/bin",
            home.display()
        );
        let mut sshd = Command::new("/usr/sbin/sshd");
        sshd.args(["-i", "-o", &variables, "-f", &format!("{ssh}/sshd_config")]);
        let shared = Arc::clone(&state);
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let state = shared.lock().unwrap();
                match (state.is_over, state.weather) {
                    (true, _) => return,
                    (_, Weather::Down) => continue,
                    _ => drop(state),
                }
                serve(&shared, client, &mut sshd);
            }
        });
        Network { port, state }
    }

    pub(super) fn set(&self, weather: Weather) {
        self.state.lock().unwrap().weather = weather;
    }

    pub(super) fn cut(&self) {
        self.state
            .lock()
            .unwrap()
            .connections
            .iter()
            .for_each(|it| _ = it.client.shutdown(Shutdown::Both));
    }

    /// Has the connections that there are lose all that is sent.
    pub(super) fn silence(&self) {
        self.state.lock().unwrap().connections.iter_mut().for_each(|it| it.is_silent = true);
    }

    pub(super) fn connections(&self) -> usize {
        self.state.lock().unwrap().connections.len()
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        self.state.lock().unwrap().is_over = true;
        self.cut();
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

fn serve(shared: &Arc<Mutex<State>>, client: TcpStream, sshd: &mut Command) {
    let (server, theirs) = UnixStream::pair().unwrap();
    let mut child = sshd
        .stdin(OwnedFd::from(theirs.try_clone().unwrap()))
        .stdout(OwnedFd::from(theirs))
        .spawn()
        .unwrap();
    // It would keep the other end open.
    sshd.stdin(std::process::Stdio::null()).stdout(std::process::Stdio::null());
    client.set_nodelay(true).unwrap();
    let mut state = shared.lock().unwrap();
    // A login takes some 8,000 bytes. Most cuts come soon after it. Each fifth connection lets a
    // whole chunk through, so that the work goes on however few a busy machine makes in a minute.
    let budgets = [5_000..12_000, 5_000..16_000, 5_000..30_000, 5_000..16_000, 100_000..600_000];
    let budget = budgets[state.connections.len() % budgets.len()].clone();
    let budget = state.random.usize(budget);
    state.connections.push(Connection {
        client: client.try_clone().unwrap(),
        budget,
        is_silent: false,
    });
    let (index, shared) = (state.connections.len() - 1, Arc::clone(shared));
    std::thread::spawn(move || {
        let end = || (client.shutdown(Shutdown::Both), server.shutdown(Shutdown::Both));
        std::thread::scope(|scope| {
            scope.spawn(|| (carry(&shared, index, &client, &server), end()));
            let _ = (carry(&shared, index, &server, &client), end());
        });
        child.wait()
    });
}

fn carry(shared: &Mutex<State>, index: usize, mut from: impl Read, mut to: impl Write) {
    let mut buffer = [0; 16_384];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        let mut state = shared.lock().unwrap();
        let is_stormy = state.weather == Weather::Stormy;
        let connection = &mut state.connections[index];
        if connection.is_silent {
            continue;
        }
        let passing = if is_stormy { count.min(connection.budget) } else { count };
        connection.budget -= passing * usize::from(is_stormy);
        drop(state);
        if to.write_all(&buffer[..passing]).is_err() || passing < count {
            return;
        }
    }
}
