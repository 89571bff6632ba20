//! Runs other programs.

use anyhow::{Context, Result, ensure};
use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

pub fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(crate::paths::root());
    command
}

/// Runs a program with its output shown, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status =
        command.status().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// Whether a program that takes `--help` is on the path.
pub fn is_installed(program: &str) -> bool {
    Command::new(program).arg("--help").output().is_ok()
}

pub struct Captured {
    /// Both output streams, in the order written.
    pub log: String,
    /// `None` if it crashed or ran out of time.
    pub code: Option<i32>,
}

/// Runs a program to its end, or ends it after `limit`.
pub fn capture(mut command: Command, limit: Duration) -> Result<Captured> {
    let (mut reader, writer) = std::io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut child =
        command.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    // The command holds the pipe open.
    drop(command);
    let (sender, receiver) = channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = reader.read_to_end(&mut bytes);
        let _ = sender.send(String::from_utf8_lossy(&bytes).into_owned());
    });
    let log = receiver.recv_timeout(limit).or_else(|_| -> Result<String> {
        child.kill()?;
        let log = receiver.recv_timeout(Duration::from_secs(5)).unwrap_or_default();
        Ok(format!("{log}\nERROR: stopped after {} s\n", limit.as_secs()))
    })?;
    Ok(Captured { log, code: child.wait()?.code() })
}

/// Does the jobs on every core. Results come in the order that they finish.
pub fn in_parallel<J: Sync, R: Send>(
    jobs: &[J],
    work: impl Fn(&J) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let queue = Mutex::new(jobs.iter());
    let results = Mutex::new(Vec::new());
    let next = || queue.lock().expect("no panic under the lock").next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(job) = next() {
                    let result = work(job);
                    results.lock().expect("no panic under the lock").push(result);
                }
            });
        }
    });
    results.into_inner().expect("no panic under the lock").into_iter().collect()
}
