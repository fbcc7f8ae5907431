//! Messages between the runner and a warden: a length, JSON, and any open files.

use crate::os::Accesses;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Ending, Launch, Usage};

#[derive(Serialize, Deserialize)]
pub enum WardenRequest {
    /// Comes with the program's stdin, stdout and stderr, and is answered by one [`Exit`].
    Run(Box<Launch>),
    /// Ignored if the program has ended already.
    Stop,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Exit {
    pub ending: Ending,
    pub usage: Usage,
    pub accesses: Option<Accesses>,
}

const FILES_SPACE: usize = rustix::cmsg_space!(ScmRights(3));

pub fn send(
    mut socket: &UnixStream,
    message: &impl Serialize,
    files: &[BorrowedFd],
) -> io::Result<()> {
    let mut bytes = Vec::with_capacity(512);
    bytes.extend([0; 4]);
    serde_json::to_writer(&mut bytes, message)?;
    let len = bytes.len() as u32 - 4;
    bytes[..4].copy_from_slice(&len.to_le_bytes());
    let mut space = [MaybeUninit::uninit(); FILES_SPACE];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    if !files.is_empty() {
        attached.push(SendAncillaryMessage::ScmRights(files));
    }
    let sent = retry_on_intr(|| {
        sendmsg(socket, &[IoSlice::new(&bytes)], &mut attached, SendFlags::empty())
    })?;
    socket.write_all(&bytes[sent..])
}

pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let (mut len, mut space) = ([0; 4], [MaybeUninit::uninit(); FILES_SPACE]);
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    let first = retry_on_intr(|| {
        recvmsg(socket, &mut [IoSliceMut::new(&mut len)], &mut attached, RecvFlags::empty())
    })?;
    let mut files = Vec::new();
    for message in attached.drain() {
        if let RecvAncillaryMessage::ScmRights(received) = message {
            files.extend(received);
        }
    }
    files.iter().try_for_each(|file| fcntl_setfd(file, FdFlags::CLOEXEC))?;
    socket.read_exact(&mut len[first.bytes..])?;
    let mut bytes = vec![0; u32::from_le_bytes(len) as usize];
    socket.read_exact(&mut bytes)?;
    Ok((serde_json::from_slice(&bytes)?, files))
}
