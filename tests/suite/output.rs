//! Output never leaves a partial file, overwrites an input or complains of a closed pipe.

use std::process::{Command, Stdio};

use crate::harness::{Folder, testdata};

#[test]
fn a_file_gets_what_standard_output_would() {
    let folder = Folder::of("reports-static");
    assert_eq!(
        folder.text("params --format csv --output file:outfile=out.txt") + &folder.text("params -o out.csv"),
        ""
    );
    assert_eq!([folder.read("out.txt"), folder.read("out.csv")], [(); 2].map(|()| folder.text("params --format csv")));
}

#[test]
fn inputs_are_never_overwritten() {
    let folder = Folder::of("reports-runtime");
    for target in ["model.pb", "./step0.pb", "model.ckpt.index", "model.ckpt.data-00000-of-00001"] {
        let before = std::fs::read(folder.path(target)).unwrap();
        folder.refuses(
            &format!("scope model.pb --run-meta step0.pb --checkpoint model.ckpt -o {target}"),
            &["never overwrites"],
        );
        assert_eq!(std::fs::read(folder.path(target)).unwrap(), before);
    }
}

#[test]
fn nor_is_a_file_that_a_model_keeps_its_weights_in() {
    let folder = Folder::of("tflite/built").with("store/weights", "kept");
    folder.refuses("external.tflite -o store/weights", &["never overwrites"]);

    let folder = Folder::of("onnx").with("store/weights.json", "kept").with("old.json", "replaced");
    let folder = folder.with("moved.onnx", crate::onnx::with_data_in(b"store/weights.json"));
    folder.refuses("moved.onnx -o store/weights.json", &["never overwrites"]);
    folder.text("moved.onnx -o old.json");
    assert_eq!(folder.read("store/weights.json"), "kept");
    assert!(folder.read("old.json").contains("totals"));
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let folder = Folder::of("pitfalls").with("out.gz", "old");
    let count = || std::fs::read_dir(folder.path("")).unwrap().count();
    let before = count();
    folder.refuses("scope beyond_63_bits.pbtxt --select float_ops --output pprof:outfile=out.gz", &["out.gz", "2^63"]);
    assert_eq!((folder.read("out.gz").as_str(), count()), ("old", before));
    folder.refuses("tied_weight.pbtxt -o nosuch/out.txt", &["nosuch/out.txt", "cannot write"]);
}

fn nodes(format: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_graphprof"));
    command.arg("nodes").arg(testdata("resnet56")).args(["--format", format]).stderr(Stdio::piped());
    command
}

#[test]
fn a_closed_pipe_is_quiet() {
    for format in ["table", "json", "csv", "markdown", "html"] {
        let mut child = nodes(format).stdout(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("error"), "{format}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    assert_eq!(nodes("json").stdout(full).output().unwrap().status.code(), Some(2));
}

/// Runs a shell script in which `$GP` is the program, and gives its exit status.
#[cfg(unix)]
fn script(folder: &Folder, text: &str) -> i32 {
    let mut shell = assert_cmd::Command::new("sh");
    shell.args(["-c", text]).env("GP", env!("CARGO_BIN_EXE_graphprof")).current_dir(folder.path(""));
    shell.timeout(std::time::Duration::from_secs(120)).output().unwrap().status.code().unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn an_open_file_is_added_to() {
    let folder = Folder::of("reports-static");
    let report = folder.text("nodes");
    for (target, descriptor) in
        [("/dev/stdout", 1), ("/dev/fd/1", 1), ("/dev/fd/7", 7), ("/proc/self/fd/7", 7), ("link", 1)]
    {
        let run = format!("{{ $GP nodes -o {target}; echo after >&{descriptor}; }}");
        for steps in [
            format!("echo before > log; {run} {descriptor}>> log"),
            format!("{{ echo before >&{descriptor}; {run}; }} {descriptor}> log"),
        ] {
            assert_eq!(script(&folder, &format!("ln -sf /dev/stdout link; {steps}")), 0);
            assert_eq!(folder.read("log"), format!("before\n{report}after\n"), "{steps}");
        }
    }
}

#[test]
#[cfg(unix)]
fn links_and_pipes_stay_what_they_are() {
    let folder = Folder::of("reports-static");
    let steps = "ln -s new.txt link && $GP nodes -o link && test -L link \
        && mkfifo pipe && { cat pipe > piped.txt & $GP nodes -o pipe; wait; } && test -p pipe";
    assert_eq!(script(&folder, steps), 0);
    assert_eq!([folder.read("new.txt"), folder.read("piped.txt")], [(); 2].map(|()| folder.text("nodes")));
    assert_eq!(script(&folder, "ln -s circle circle; $GP nodes -o circle"), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn an_input_is_safe_under_every_name() {
    let folder = Folder::of("reports-runtime");
    let before = std::fs::read(folder.path("model.pb")).unwrap();
    assert_eq!(script(&folder, "ln model.pb hard; ln -s model.pb soft; mkfifo pipe"), 0);
    for steps in [
        "$GP - -o model.pb < model.pb",
        "$GP /dev/stdin -o model.pb < model.pb",
        "$GP diff model.pb - -o hard < soft",
        "$GP model.pb -o hard",
        "$GP soft -o model.pb",
        "$GP model.pb >> model.pb",
        "$GP model.pb -o /dev/fd/5 5>> model.pb",
        "cat model.pb > pipe & $GP pipe -o pipe",
    ] {
        assert_eq!(script(&folder, steps), 2, "{steps}");
        assert_eq!(std::fs::read(folder.path("hard")).unwrap(), before, "{steps}");
        assert_eq!(std::fs::read(folder.path("model.pb")).unwrap(), before, "{steps}");
    }
}

#[test]
#[cfg(unix)]
fn the_files_that_go_with_a_model_are_safe() {
    let folder = Folder::of("reports-runtime").with("checkpoint", "model_checkpoint_path: \"model.ckpt\"");
    for target in ["model.ckpt.index", "model.ckpt.data-00000-of-00001", "checkpoint"] {
        folder.refuses(&format!("model.pb -o {target}"), &["never overwrites"]);
    }
    // As in a download cache, where every file of the model is a link.
    let layout = format!(
        "mkdir -p m/variables && cp {}/saved_model.pb blob1 && echo data > blob2 && ln -s ../blob1 m/saved_model.pb \
         && ln -s ../../blob2 m/variables/variables.data-00000-of-00001",
        testdata("resnet20").display()
    );
    assert_eq!(script(&folder, &layout), 0);
    for target in ["m/variables/variables.data-00000-of-00001", "blob2", "m/variables/new", "m/fingerprint.pb"] {
        folder.refuses(&format!("m -o {target}"), &["never overwrites"]);
    }
    assert_eq!(folder.text("m -o m/report.json") + &folder.text("m -o m/report.json"), "");
}
