//! One running JVM, and the pipes to it.

use super::protocol::Message;
use crate::support::cleanup::ProcessGroup;
use crate::support::{LineCutter, Scratch, lock};
use crate::task::{Fault, Moment};
use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// How long to wait on the pipes before the caller is asked whether to go on.
const POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
/// For a JVM whose pipe has closed to end, so that its exit status is known.
const TIME_TO_END: Duration = Duration::from_secs(2);
/// The protocol moves to descriptors 3 and 4, so that the job can read and print as it likes.
const WITH_OWN_PIPES: &str = r#"exec "$@" 3<&0 4>&1 </dev/null >&2"#;

/// What happens while a message is awaited. An error ends the wait.
pub(super) trait Listener {
    /// A line that the JVM printed.
    fn printed(&mut self, line: &str) -> Result<()>;

    /// Called often.
    fn check(&mut self) -> Result<()>;
}

pub(super) struct Worker {
    /// None once the JVM has gone.
    process: Mutex<Option<Process>>,
    pub scratch: Scratch,
}

struct Process {
    group: ProcessGroup,
    requests: File,
    replies: File,
    printed: File,
    printed_lines: LineCutter,
    /// Read from `replies`, and not yet passed on.
    received: Vec<u8>,
    buffer: Box<[u8]>,
}

/// Where a task is, as Whereabouts.java wrote it.
pub(super) struct Whereabouts {
    pub moment: Moment,
    /// As values.rs reads it. Empty if there is none.
    pub key: Vec<u8>,
}

impl Worker {
    /// A command to which the JVM's words are to be added.
    pub fn command() -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", WITH_OWN_PIPES, "sh"]);
        command
    }

    pub fn spawn(command: &mut Command, scratch: Scratch) -> Result<Self> {
        let mut group =
            ProcessGroup::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        let file = |end: Option<OwnedFd>| end.map(File::from).ok_or_else(|| anyhow::anyhow!("a pipe is missing"));
        let process = Process {
            requests: file(group.child.stdin.take().map(Into::into))?,
            replies: file(group.child.stdout.take().map(Into::into))?,
            printed: file(group.child.stderr.take().map(Into::into))?,
            group,
            printed_lines: LineCutter::default(),
            received: Vec::new(),
            buffer: vec![0; 64 << 10].into(),
        };
        rustix::io::ioctl_fionbio(&process.printed, true)?;
        Ok(Self { process: Mutex::new(Some(process)), scratch })
    }

    pub fn is_alive(&self) -> bool {
        lock(&self.process).is_some()
    }

    pub fn kill(&self) {
        *lock(&self.process) = None;
    }

    /// Sends a message, if there is one, and gives the next that comes. After an error the JVM is gone.
    pub fn exchange(&self, message: Option<&Message>, listener: &mut dyn Listener) -> Result<Vec<u8>> {
        let mut held = lock(&self.process);
        let process = held.as_mut().ok_or_else(|| Fault::setup("its JVM has gone"))?;
        if let Some(Message(bytes)) = message {
            let framed = [&u32::try_from(bytes.len())?.to_be_bytes(), &bytes[..]].concat();
            // If the JVM has died, reading will show it, together with its last words.
            let _ = process.requests.write_all(&framed);
        }
        let received = process.receive(listener);
        if received.is_err() {
            *held = None;
        }
        received
    }

    pub fn whereabouts(&self) -> Option<Whereabouts> {
        let file = std::fs::read(self.scratch.path().join("whereabouts")).ok()?;
        let (moment, rest) = file.split_first_chunk()?;
        let (key_length, rest) = rest.split_first_chunk()?;
        let key = rest.get(..u32::from_be_bytes(*key_length) as usize)?.into();
        Some(Whereabouts { moment: Moment::from_code(u64::from_be_bytes(*moment)), key })
    }
}

impl Process {
    fn receive(&mut self, listener: &mut dyn Listener) -> Result<Vec<u8>> {
        loop {
            if let Some((length, rest)) = self.received.split_first_chunk()
                && let Some(message) = rest.get(..u32::from_be_bytes(*length) as usize)
            {
                let message = message.to_vec();
                self.received.drain(..size_of::<u32>() + message.len());
                return Ok(message);
            }
            listener.check()?;
            let mut ends = [PollFd::new(&self.replies, PollFlags::IN), PollFd::new(&self.printed, PollFlags::IN)];
            let _interrupted = poll(&mut ends, Some(&POLL_INTERVAL));
            let [has_reply, has_printed] = ends.map(|end| !end.revents().is_empty());
            // What was printed before a reply belongs to that request, so it is read first.
            if has_printed {
                self.read_printed(has_reply, listener)?;
            }
            if has_reply {
                let count = self.replies.read(&mut self.buffer)?;
                if count == 0 {
                    return Err(self.death(listener).into());
                }
                self.received.extend_from_slice(&self.buffer[..count]);
            }
        }
    }

    fn read_printed(&mut self, ends_line: bool, listener: &mut dyn Listener) -> Result<()> {
        let mut each = |line: &[u8]| listener.printed(&String::from_utf8_lossy(line));
        // One read takes all that a pipe holds.
        if let Ok(count @ 1..) = self.printed.read(&mut self.buffer) {
            self.printed_lines.cut(&self.buffer[..count], &mut each)?;
        }
        const LONGEST_LINE: usize = 1 << 20;
        if ends_line || self.printed_lines.unfinished() > LONGEST_LINE {
            self.printed_lines.cut(&[], &mut each)?;
        }
        Ok(())
    }

    fn death(&mut self, listener: &mut dyn Listener) -> Fault {
        let started = Instant::now();
        let mut status = None;
        while status.is_none() && started.elapsed() < TIME_TO_END {
            std::thread::sleep(Duration::from_millis(2));
            status = self.group.status().ok().flatten();
        }
        let _ = self.read_printed(true, listener);
        Fault::setup(format!("its JVM {}", how_it_ended(status)))
            .help("Look for a call of `Runtime.halt`, native code that crashes, or a machine that is short of memory.")
    }
}

fn how_it_ended(status: Option<ExitStatus>) -> String {
    match status.map(|status| (status.code(), status.signal())) {
        Some((Some(code), _)) => format!("ended with the exit status {code}"),
        Some((_, Some(signal))) => format!("was killed by the signal {signal}"),
        _ => "stopped answering".into(),
    }
}
