//! Downloads an official Godot release, and checks it against the release's own list of checksums.

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};
use std::env::consts::{ARCH, OS};
use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

const VERSION: &str = "4.6.3-stable";
const RELEASES: &str = "https://github.com/godotengine/godot/releases/download";
const LARGEST_DOWNLOAD: u64 = 1 << 30;

pub struct Release {
    /// The address of the folder that holds the archive and `SHA512-SUMS.txt`.
    folder: String,
    archive: String,
    /// The program's path in the archive.
    executable: String,
}

impl Release {
    /// The release for this machine. `GODOT_MIRROR` replaces the address above the version's folder.
    pub fn official() -> Result<Self> {
        let mirror = std::env::var("GODOT_MIRROR").unwrap_or_else(|_| RELEASES.into());
        Self::for_platform(mirror.trim_end_matches('/'), OS, ARCH)
    }

    fn for_platform(mirror: &str, os: &str, architecture: &str) -> Result<Self> {
        let platform = match (os, architecture) {
            ("linux", "x86_64") => "linux.x86_64",
            ("linux", "aarch64") => "linux.arm64",
            ("windows", "x86_64") => "win64.exe",
            ("windows", "aarch64") => "windows_arm64.exe",
            ("macos", _) => "macos.universal",
            _ => bail!("Godot has no official build for {os} on {architecture}"),
        };
        let name = format!("Godot_v{VERSION}_{platform}");
        let executable = match os {
            "macos" => "Godot.app/Contents/MacOS/Godot".into(),
            _ => name.replace(".exe", "_console.exe"),
        };
        Ok(Self {
            folder: format!("{mirror}/{VERSION}"),
            archive: format!("{name}.zip"),
            executable,
        })
    }
}

/// Returns the executable's path. Nothing is kept unless all of it arrived intact.
pub fn install(release: &Release, cache: &Path) -> Result<PathBuf> {
    let home = cache.join(format!("godot-{VERSION}"));
    let executable = home.join(&release.executable);
    if executable.is_file() {
        return Ok(executable);
    }
    let sums = String::from_utf8(fetch(&release.folder, "SHA512-SUMS.txt")?)?;
    let expected = sums
        .lines()
        .filter_map(|line| line.split_once(' '))
        .find(|(_, name)| name.trim().trim_start_matches('*') == release.archive);
    let (expected, _) = expected
        .with_context(|| format!("the release lists no checksum for {}", release.archive))?;
    let archive = fetch(&release.folder, &release.archive)?;
    ensure!(
        checksum(&archive).eq_ignore_ascii_case(expected),
        "{} does not match its checksum",
        release.archive
    );

    let staged = cache.join(format!("godot-{VERSION}.staged"));
    for stale in [&staged, &home].into_iter().filter(|folder| folder.exists()) {
        fs::remove_dir_all(stale)?;
    }
    zip::ZipArchive::new(Cursor::new(archive))?.extract(&staged)?;
    ensure!(
        staged.join(&release.executable).is_file(),
        "{} does not contain {}",
        release.archive,
        release.executable
    );
    fs::rename(staged, home)?;
    Ok(executable)
}

fn checksum(bytes: &[u8]) -> String {
    Sha512::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn fetch(folder: &str, name: &str) -> Result<Vec<u8>> {
    let address = format!("{folder}/{name}");
    let body = ureq::get(&address)
        .call()
        .with_context(|| format!("cannot download {address}"))?
        .into_body();
    let total =
        body.content_length().map(|total| format!(" of {}", total >> 20)).unwrap_or_default();
    let mut reader = body.into_reader().take(LARGEST_DOWNLOAD);
    let mut bytes = Vec::new();
    while reader.by_ref().take(1 << 20).read_to_end(&mut bytes)? > 0 {
        eprint!("\rDownloading {name}: {}{total} MiB", bytes.len() >> 20);
    }
    eprintln!();
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;
    use zip::write::SimpleFileOptions;

    /// Serves a release on loopback for two requests: the checksums, then the archive.
    fn serve(os: &str, tamper: impl Fn(&mut Vec<u8>)) -> Release {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let release = Release::for_platform(
            &format!("http://{}", listener.local_addr().unwrap()),
            os,
            "x86_64",
        )
        .unwrap();
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file(&release.executable, SimpleFileOptions::default().unix_permissions(0o755))
            .unwrap();
        zip.write_all(b"the engine").unwrap();
        let mut archive = zip.finish().unwrap().into_inner();
        let sums =
            format!("{}  other.zip\n{}  {}\n", checksum(b""), checksum(&archive), release.archive);
        tamper(&mut archive);
        let files =
            [("SHA512-SUMS.txt".to_owned(), sums.into_bytes()), (release.archive.clone(), archive)];
        std::thread::spawn(move || {
            for ((name, body), stream) in files.into_iter().zip(listener.incoming()) {
                let mut stream = stream.unwrap();
                let request: Vec<_> = BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                assert_eq!(request[0], format!("GET /{VERSION}/{name} HTTP/1.1"));
                write!(
                    stream,
                    "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                    body.len()
                )
                .unwrap();
                stream.write_all(&body).unwrap();
            }
        });
        release
    }

    #[test]
    fn a_release_is_unpacked_once_and_then_reused() {
        for os in ["linux", "windows", "macos"] {
            let release = serve(os, |_| {});
            let cache = crate::paths::scratch(&format!("download-{os}")).unwrap();
            let executable = install(&release, &cache).unwrap();
            assert_eq!(fs::read(&executable).unwrap(), b"the engine");
            #[cfg(unix)]
            assert_ne!(
                std::os::unix::fs::MetadataExt::mode(&executable.metadata().unwrap()) & 0o100,
                0
            );
            assert_eq!(
                install(&release, &cache).unwrap(),
                executable,
                "the server has closed by now"
            );
        }
    }

    #[test]
    fn two_installs_at_once_download_once_and_both_succeed() {
        let release = serve("linux", |_| {});
        let cache = crate::paths::scratch("download-twice").unwrap();
        let once =
            || super::super::install_alone(&cache, |cache| install(&release, cache)).unwrap();
        let (first, second) = std::thread::scope(|scope| {
            let other = scope.spawn(once);
            (once(), other.join().unwrap())
        });
        assert_eq!(first, second);
        assert_eq!(fs::read(first).unwrap(), b"the engine");
    }

    #[test]
    fn an_altered_archive_is_refused_and_leaves_nothing() {
        let cache = crate::paths::scratch("download-altered").unwrap();
        let error = install(&serve("linux", |archive| archive[40] ^= 1), &cache).unwrap_err();
        assert!(error.to_string().contains("does not match its checksum"), "{error}");
        assert_eq!(crate::paths::names_in(&cache).unwrap(), Vec::<String>::new());
    }
}
