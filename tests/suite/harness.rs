//! Runs the program in a scratch folder.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

pub struct Folder(TempDir);

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn testdata(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(name)
}

pub fn gunzip(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(fs::File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

fn unpack(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(|entry| entry.unwrap().path()) {
        match entry.extension() {
            _ if entry.is_dir() => unpack(&entry, &to.join(entry.file_name().unwrap())),
            Some(extension) if extension == "gz" => {
                fs::write(to.join(entry.file_stem().unwrap()), gunzip(&entry)).unwrap()
            }
            _ => fs::write(to.join(entry.file_name().unwrap()), fs::read(&entry).unwrap()).unwrap(),
        }
    }
}

/// The program, killed if it hangs or, on Linux, takes more than 2 GB of address space.
fn confined() -> assert_cmd::Command {
    let program = env!("CARGO_BIN_EXE_graphprof");
    let mut command = assert_cmd::Command::new(if cfg!(target_os = "linux") { "sh" } else { program });
    if cfg!(target_os = "linux") {
        command.args(["-c", r#"ulimit -v 2000000 && exec "$0" "$@""#, program]);
    }
    command.timeout(std::time::Duration::from_secs(120));
    command
}

impl Folder {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A copy of a folder of `testdata/`, unpacked.
    pub fn of(name: &str) -> Self {
        let folder = Self::empty();
        unpack(&testdata(name), folder.0.path());
        folder
    }

    /// Holds one model, `model.pbtxt`, which commands find without being told.
    pub fn with_graph(graph: &str) -> Self {
        Self::empty().with("model.pbtxt", graph)
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn run_words(&self, words: &[String], input: &[u8]) -> Run {
        let output = confined().current_dir(&self.0).args(words).write_stdin(input).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code().expect("no signal"), out: text(output.stdout), err: text(output.stderr) }
    }

    /// `testdata/` at the start of a word is the project's.
    pub fn pipe(&self, line: &str, input: impl AsRef<[u8]>) -> Run {
        let resolve = |word: String| {
            word.strip_prefix("testdata/").map_or(word.clone(), |name| testdata(name).display().to_string())
        };
        self.run_words(&shlex::split(line).unwrap().into_iter().map(resolve).collect::<Vec<_>>(), input.as_ref())
    }

    pub fn run(&self, line: &str) -> Run {
        self.pipe(line, "")
    }

    pub fn text(&self, line: &str) -> String {
        let run = self.run(line);
        assert_eq!(run.code, 0, "{line}: {}", run.err);
        run.out
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --format json"))).unwrap()
    }

    pub fn totals(&self, arguments: &str) -> Value {
        self.json(&format!("nodes {arguments}"))["totals"].take()
    }

    /// Asserts exit status 2, no report, and a message with each of these parts.
    #[track_caller]
    pub fn refuses(&self, line: &str, parts: &[&str]) {
        let run = self.run(line);
        assert_eq!((run.code, run.out.as_str()), (2, ""), "{line}: {}", run.err);
        assert_has(&run.err, parts);
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

pub fn rows(table: &Value) -> &[Value] {
    table.as_array().unwrap()
}

#[track_caller]
pub fn row<'a>(table: &'a Value, name: &str) -> &'a Value {
    rows(table).iter().find(|row| row["name"] == name).unwrap_or_else(|| panic!("no row {name} in {table}"))
}

pub fn sum(table: &Value, key: &str) -> i64 {
    rows(table).iter().filter_map(|row| row[key].as_i64()).sum()
}

/// The rows of a report in tfprof's layout, after its legend.
pub fn tree_rows(report: &str) -> Vec<&str> {
    report
        .lines()
        .skip_while(|line| !line.starts_with("node name |"))
        .skip(1)
        .take_while(|line| !line.is_empty())
        .collect()
}
