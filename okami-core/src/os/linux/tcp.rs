//! Finding the process at the other end of a TCP connection within this machine.

use std::fs;
use std::net::SocketAddrV4;
use std::path::Path;

use super::inside::is_marked;
use super::table;
use crate::os::{TcpPeer, user_and_group};

/// A process can hide its descriptors, so only one that is seen to have the socket counts as the user.
pub(crate) fn tcp_peer(client: SocketAddrV4, server: SocketAddrV4) -> TcpPeer {
    // A table that changes while it is read can leave out a row.
    let Some((user, inode)) = (0..3).find_map(|_| socket(client, server)) else {
        return TcpPeer::Hidden;
    };
    if user != user_and_group().0 {
        // No job of ours can become root, and nothing can be kept from root.
        return if user == 0 { TcpPeer::User } else { TcpPeer::OtherUser };
    }
    let link = format!("socket:[{inode}]");
    let has_it = |pid: &i32| {
        let mut open = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        open.any(|one| fs::read_link(one.path()).is_ok_and(|to| to == Path::new(&link)))
    };
    match table::numbered("/proc").unwrap_or_default().into_iter().find(has_it).and_then(is_marked)
    {
        Some(true) => TcpPeer::Confined,
        Some(false) => TcpPeer::User,
        None => TcpPeer::Hidden,
    }
}

/// The user and the inode of the socket that leads from `local` to `remote`.
fn socket(local: SocketAddrV4, remote: SocketAddrV4) -> Option<(u32, u64)> {
    let mapped = format!("{:016X}{:08X}", 0, u32::from_ne_bytes([0, 0, 0xff, 0xff]));
    [("tcp", ""), ("tcp6", &*mapped)].into_iter().find_map(|(name, prefix)| {
        let ends = [local, remote].map(|end| {
            format!("{prefix}{:08X}:{:04X}", u32::from_ne_bytes(end.ip().octets()), end.port())
        });
        table::text(&format!("/proc/net/{name}")).ok()?.lines().find_map(|row| {
            let fields = Vec::from_iter(row.split_whitespace());
            let found = (fields.get(7)?.parse().ok()?, fields.get(9)?.parse().ok()?);
            // One that has been closed has no inode, and shows as root's.
            (fields[1..3] == ends && found.1 != 0).then_some(found)
        })
    })
}
