//! Whether a path is one of the inputs, or of the files that go with them, under any name.

use std::fs;
use std::path::{Path, PathBuf};

use super::sink::{STDIN, folder_of};
use crate::open;

/// What lies in the folder of a model that is a folder, by the start of the name of the file that is read.
const FOLDER_MODELS: [(&str, &[&str]); 2] = [
    ("saved_model.", &["variables", "assets", "assets.extra", "fingerprint.pb", "keras_metadata.pb", "saved_model.pb"]),
    ("config.json", &["assets", "metadata.json", "model.weights.json"]),
];

/// Weights that are kept beside a graph. No report goes by such a name.
const WEIGHT_EXTENSIONS: [&str; 7] = ["index", "meta", "ckpt", "data", "onnx_data", "bin", "h5"];

pub fn hold(inputs: &[PathBuf], target: &Path) -> bool {
    let identity = Identity::of(target);
    inputs.iter().any(|input| {
        let input = if input == Path::new("-") { Path::new(STDIN) } else { input };
        let Some(identity) = &identity else { return would_join(input, target) };
        identity.is(input) || companions(input).iter().any(|companion| identity.is(companion))
    })
}

/// Whether a new file would become a part of the model.
fn would_join(input: &Path, target: &Path) -> bool {
    let (Ok(folder), Some(name)) = (folder_of(target).canonicalize(), target.file_name()) else { return false };
    let Ok(home) = folder_of(input).canonicalize() else { return false };
    let target = folder.join(name);
    parts(input).iter().any(|part| target.starts_with(home.join(part)))
}

fn parts(input: &Path) -> &'static [&'static str] {
    let name = input.file_name().unwrap_or_default().to_string_lossy();
    FOLDER_MODELS.iter().find(|model| name.starts_with(model.0)).map_or(&[], |model| model.1)
}

/// The files that go with an input, beside it and, if it is a link, beside the file that it leads to.
fn companions(input: &Path) -> Vec<PathBuf> {
    let (mut found, named) = (Vec::new(), open::named_files(input));
    for input in [input.to_owned()].into_iter().chain(input.canonicalize()) {
        let folder = folder_of(&input);
        found.extend(entries(folder).filter(|entry| holds_weights(entry)));
        found.extend(named.iter().map(|name| folder.join(name)));
        for part in parts(&input).iter().map(|part| folder.join(part)) {
            found.extend(entries(&part));
            found.push(part);
        }
    }
    found
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn holds_weights(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let is_shard = extension.starts_with("data-") || extension.starts_with("ckpt-");
    is_shard || WEIGHT_EXTENSIONS.contains(&&*extension) || path.ends_with("checkpoint")
}

/// What all names of a file share.
#[derive(PartialEq)]
struct Identity(#[cfg(unix)] (u64, u64), #[cfg(not(unix))] PathBuf);

impl Identity {
    /// A terminal or a socket has none here, since writing to it destroys nothing that was read from it.
    #[cfg(unix)]
    fn of(path: &Path) -> Option<Self> {
        use std::os::unix::fs::{FileTypeExt, MetadataExt};

        let file = fs::metadata(path).ok().filter(|file| file.is_file() || file.file_type().is_fifo())?;
        Some(Self((file.dev(), file.ino())))
    }

    #[cfg(not(unix))]
    fn of(path: &Path) -> Option<Self> {
        path.canonicalize().ok().map(Self)
    }

    fn is(&self, path: &Path) -> bool {
        Self::of(path).as_ref() == Some(self)
    }
}
