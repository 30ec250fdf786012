//! Text as people save and paste it gives the same result as clean text, or else a message that names the cause.

use crate::files::model_of;
use crate::harness::{Folder, assert_has, gunzip, testdata};

fn text(name: &str) -> String {
    std::fs::read_to_string(testdata(name)).unwrap()
}

/// As editors and shells write it.
fn encodings(clean: &str) -> [Vec<u8>; 5] {
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    [
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
    ]
}

/// Each under a name that says nothing of its kind.
#[track_caller]
fn assert_read_alike(command: &str, clean: &str, edited: &[String]) {
    let report = |contents: &[u8]| Folder::empty().with("saved.TXT", contents).json(&format!("{command} saved.TXT"));
    let want = report(clean.as_bytes());
    for contents in encodings(clean).into_iter().chain(edited.iter().map(|text| text.clone().into_bytes())) {
        assert_eq!(report(&contents), want, "{}", String::from_utf8_lossy(&contents));
    }
}

#[test]
fn text_graphs() {
    let clean = text("pitfalls/nested_loops_v2.pbtxt");
    assert_eq!(Folder::with_graph(&clean).totals("")["macs"], 240);
    let edited = [
        format!("# exported by hand\n{}", clean.replace("{\n", "{ # a comment }\n")),
        format!("```protobuf\n{clean}```\n"),
        clean.replace(" {\n", ": <\n").replace("}\n", ">\n"),
        clean.replace("node {\n", "node {\n  newer_field { id: [1, 2] kind: LATER }\n"),
        clean.replace('\n', " "),
    ];
    assert_read_alike("nodes", &clean, &edited);
    let piped = Folder::empty().pipe("nodes - --format json", &clean);
    assert_eq!(piped.out, Folder::with_graph(&clean).text("nodes --format json"));
}

#[test]
fn each_kind_of_json() {
    let keras = String::from_utf8(gunzip(&testdata("keras/nested3.json.gz"))).unwrap();
    let baseline = Folder::with_graph(&model_of(3)).text("nodes --format json");
    for clean in [text("tfjs/model.json"), keras, baseline] {
        let edited = [
            format!("// exported by hand\n# twice\n{clean}"),
            clean.replacen('{', "{ /* \"a\n comment */ // }\n", 1),
            format!("\n```json\r\n// see https://example.org\r\n{clean}\r\n```\r\n"),
            clean.replace("\":", "\" : "),
            serde_json::to_string(&clean).unwrap(),
        ];
        assert_read_alike("nodes", &clean, &edited);
    }
}

#[test]
fn what_cannot_be_dropped_is_named() {
    let refuses = |text: String, parts| Folder::empty().with("saved", text).refuses("flops ./saved", parts);
    let json = text("tfjs/model.json");
    refuses(format!("Here is my model:\n{json}"), &["saved", "starts with `Here is my model:`"]);
    refuses(format!("// a graph\n{}", model_of(3)), &["starts with `// a graph`"]);
    refuses(format!("```json\n/*\n*/\n{}\n```", json.replacen('{', "{,", 1)), &["line 4 column 2"]);
}

#[test]
fn training_logs() {
    for name in ["estimator", "keras", "mxnet", "slim"] {
        let clean = text(&format!("logs/{name}.log"));
        let each_line = |prefix: &str| clean.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>();
        let edited = [
            format!("Why is this so slow?\n\n```\n{clean}```\nThanks!"),
            each_line("> "),
            each_line("worker-0 | 2024-01-01T12:00:00Z "),
            clean.replace(' ', "\u{a0}"),
        ];
        assert_read_alike("throughput", &clean, &edited);
    }
}

#[test]
fn colours_that_lost_their_escape() {
    let bar = |steps: u32, millis: u32, metrics: &str| {
        let seconds = steps * millis / 1000;
        format!("␛[1m{steps}/{steps}␛[0m ␛[32m━━━━␛[0m␛[37m␛[0m ␛[1m{seconds}s␛[0m {millis}ms/step{metrics}\n")
    };
    let log = format!("Epoch 1/1\n{}{}", bar(400, 30, " - loss: 0.5"), bar(200, 5, ""));
    for escape in ["\x1b", "", "\u{fffd}", "␛", "^[", "\\u001b"] {
        let report = Folder::empty().with("train.log", log.replace('␛', escape)).json("throughput train.log");
        let run = &report["runs"][0];
        assert_eq!((run["readings"].as_u64(), run["median"].as_f64()), (Some(1), Some(0.03)), "{escape:?}");
    }
}

#[test]
fn scripts_for_the_shell() {
    let folder = Folder::with_graph(&model_of(3));
    let script = "# the budget\nset --format csv\n\nflops # all of them\nparams";
    let want = folder.text("flops --format csv") + &folder.text("params --format csv");
    for contents in encodings(script) {
        assert_eq!(folder.pipe("shell", contents).out, want);
    }
    assert_has(&folder.pipe("shell", "flops\r\n\r\nflop\r\n").err, &["line 3", "`flop`"]);
}
