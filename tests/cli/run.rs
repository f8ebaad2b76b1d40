//! Starts the binary in a folder of its own, and checks how it ended.

use npyz::WriterBuilder;
use serde_json::Value;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use tempfile::TempDir;

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn npy<T: npyz::Deserialize>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let file = npyz::NpyFile::new(std::fs::File::open(self.path(name)).unwrap()).unwrap();
        (file.shape().to_vec(), file.into_vec().unwrap())
    }

    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `arguments` are split at blanks, and then `_` stands for one.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ferrokern"));
        command.args(arguments.split_whitespace().map(|argument| argument.replace('_', " ")));
        command.current_dir(&self.0).env_remove("FERROKERN_BACKEND");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments), b"")
    }
}

/// Runs `ferrokern` on standard input.
pub fn piped(arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
    Outcome::of(&mut Folder::new().command(arguments), input.as_ref())
}

pub fn paths(input: impl AsRef<[u8]>, options: &str) -> Outcome {
    piped(&format!("paths - --json {options}"), input)
}

/// The distances as CSV: the whole result, names included.
#[track_caller]
pub fn distances(input: impl AsRef<[u8]>, options: &str) -> String {
    let folder = Folder::new().with("in", input);
    folder.run(&format!("paths in -o out.csv {options}")).quiet();
    folder.text("out.csv")
}

pub fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{}/examples/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A `.npy` file with the elements in the order given.
pub fn npy<T: npyz::Serialize>(
    dtype: &str,
    order: npyz::Order,
    shape: &[u64],
    cells: &[T],
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let options = npyz::WriteOptions::new().dtype(npyz::DType::Plain(dtype.parse().unwrap()));
    let mut writer = options.order(order).shape(shape).writer(&mut bytes).begin_nd().unwrap();
    cells.iter().for_each(|cell| writer.push(cell).unwrap());
    writer.finish().unwrap();
    bytes
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.spawn().unwrap();
        // The command may refuse its input before reading all of it.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    /// The output of a run that succeeded with nothing to remark.
    #[track_caller]
    pub fn quiet(self) -> String {
        assert!(self.status == Some(0) && self.stderr.is_empty(), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.quiet()).unwrap()
    }

    /// The output of a run that succeeded with a note.
    #[track_caller]
    pub fn noted(self, words: &str) -> Value {
        assert!(self.status == Some(0) && self.stderr.contains(words), "{self:#?}");
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn fails(self, pieces: &[&str]) {
        assert!(self.status == Some(1) && self.stdout.is_empty(), "{self:#?}");
        assert!(pieces.iter().all(|piece| self.stderr.contains(piece)), "{pieces:?} in {self:#?}");
    }
}
