//! Every example in the README and the docs works as written. `python/tests/test_docs.py` runs those in Python.

use serde_json::Value;

use crate::docs::{page, path};
use crate::graphs::*;
use crate::harness::{Folder, assert_has};

/// The fenced blocks of a page that are in one of these languages.
fn blocks(name: &str, languages: &[&str]) -> Vec<String> {
    let text = page(name);
    let fenced = text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    fenced.filter(|(language, _)| languages.contains(language)).map(|(_, block)| block.to_owned()).collect()
}

fn pages() -> Vec<String> {
    let names = path("docs").read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let docs = names.filter(|name| name.ends_with(".md")).map(|name| format!("docs/{name}"));
    docs.chain(["README.md".into()]).collect()
}

/// Of a line that runs the program, without a redirection.
fn arguments(line: &str) -> Option<&str> {
    let command = line.trim_start_matches("$ ").trim_start_matches("- run: ");
    let arguments = command.strip_prefix("graphprof ")?;
    arguments.split(" > ").next()
}

/// Each command succeeds, and in a console block prints the lines that follow it.
#[test]
fn the_commands_run_as_written() {
    let mut commands = 0;
    for name in pages() {
        let folder = Folder::of("five-formats");
        for line in blocks(&name, &["sh", "yaml"]).iter().flat_map(|block| block.lines()).filter_map(arguments) {
            folder.text(line);
            commands += 1;
        }
        for block in blocks(&name, &["console"]) {
            let (command, shown) = block.split_once('\n').unwrap();
            let printed = folder.text(arguments(command).unwrap());
            assert_has(&printed, &shown.lines().filter(|&line| line != "…").collect::<Vec<_>>());
            commands += 1;
        }
        for block in blocks(&name, &["", "text"]) {
            assert!(block.lines().all(|line| arguments(line).is_none()), "{name}: mark this as console:\n{block}");
        }
    }
    assert!(commands >= 20);
}

#[test]
fn the_rust_example_is_the_crates_tested_one() {
    let [example] = &blocks("docs/libraries.md", &["rust"])[..] else { panic!("there is not just one") };
    assert_has(&page("src/lib.rs"), &example.lines().collect::<Vec<_>>());
}

/// Whether all that is shown is in the whole, which may have more keys and rows.
fn is_excerpt(shown: &Value, whole: &Value) -> bool {
    match (shown, whole) {
        (Value::Object(members), _) => members.iter().all(|(key, value)| is_excerpt(value, &whole[key])),
        (Value::Array(rows), Value::Array(all)) => rows.iter().all(|row| all.iter().any(|own| is_excerpt(row, own))),
        _ => shown == whole,
    }
}

#[test]
fn the_json_example_is_that_of_a_dense_layer() {
    let bias = variable("dense/bias", &[3]) + &op("dense/BiasAdd", "BiasAdd", &["dense/MatMul", "dense/bias"]);
    let report = nodes(&[input("x", &[1, 4]), dense("dense", "x", [4, 3]), bias], "");
    let shown = serde_json::from_str(&blocks("docs/json.md", &["json"])[0]).unwrap();
    assert!(is_excerpt(&shown, &report), "{report}");
}

#[test]
fn links_lead_to_pages_and_headings() {
    let link = regex::Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    for name in pages() {
        for found in link.captures_iter(&page(&name)) {
            let target = if found[1].is_empty() { path(&name) } else { path(&name).with_file_name(&found[1]) };
            assert!(target.exists(), "{name}: {}", &found[0]);
            if let Some(wanted) = found.get(2) {
                let text = std::fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(headings.any(|heading| anchor(heading) == wanted.as_str()), "{name}: {}", &found[0]);
            }
        }
    }
}
