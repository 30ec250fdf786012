//! Rates from training logs.

use crate::graphs::*;
use crate::harness::{Folder, assert_has, rows};

fn medians(folder: &Folder, log: &str) -> Vec<(String, u64, f64)> {
    let run = |run: &serde_json::Value| {
        (
            run["label"].as_str().unwrap().into(),
            run["readings"].as_u64().unwrap(),
            (run["median"].as_f64().unwrap() * 1e6).round() / 1e6,
        )
    };
    rows(&folder.json(&format!("throughput {log}"))["runs"]).iter().map(run).collect()
}

#[test]
fn each_kind_of_log_splits_into_its_runs() {
    let folder = Folder::of("logs");
    assert_eq!(medians(&folder, "estimator.log"), [("estimator.log".into(), 5, 10.0)]);
    assert_eq!(
        medians(&folder, "slim.log"),
        [("0123456789 (xla=off)".into(), 3, 0.5), ("fedcba9876 (xla=on)".into(), 3, 0.25)]
    );
    assert_eq!(medians(&folder, "keras.log"), [("run 1".into(), 3, 0.025), ("run 2".into(), 2, 0.0007)]);
    assert_eq!(medians(&folder, "mxnet.log"), [("mxnet.log".into(), 3, 200.0)]);
    assert_eq!(folder.json("throughput slim.log")["runs"][1]["relative_speed"], 2.0);
}

#[test]
fn a_pasted_log_reads_as_the_clean_one() {
    let folder = Folder::of("logs");
    for name in ["estimator.log", "slim.log", "mxnet.log"] {
        let clean = folder.read(name);
        for pasted in [
            clean.replace('\n', " "),
            clean.replace('\n', " | |\r\n|\r\n"),
            format!("\u{feff}Sign in to comment\n{clean}"),
        ] {
            assert_eq!(medians(&Folder::empty().with(name, pasted), name), medians(&folder, name));
        }
    }
}

#[test]
fn achieved_flops_say_where_the_batch_came_from() {
    let folder = Folder::of("logs").with("model.pbtxt", graph(&[input("x", &[-1, 100]), dense("a", "x", [100, 50])]));
    let report = folder.json("throughput estimator.log --model model.pbtxt --peak-flops 67M --devices 2");
    // Ten steps a second, each of 64 × 10,000 FLOPs, as many for the weight's gradient, and 12 × 5,000 for Adam.
    assert_eq!([&report["runs"][0]["flops_per_second"], &report["runs"][0]["share_of_peak"]], [13_400_000.0, 0.1]);
    assert_has(&report["remarks"].to_string(), &["Batch 64, from the log", "derived by --train"]);
    assert_has(&folder.text("throughput estimator.log --batch 8"), &["Batch 8, from --batch"]);
    folder.refuses("throughput slim.log --model model.pbtxt", &["--batch"]);

    let training = Folder::of("cifar-resnet20");
    let flops = training.json("nodes")["totals"]["float_ops"].as_f64().unwrap();
    let run = &training.json("throughput testdata/logs/slim.log --model model.pb")["runs"][0];
    assert_eq!(
        (run["flops_per_second"].as_f64(), run["batch_source"].as_str()),
        (Some(2.0 * flops), Some("the graph"))
    );
}

#[test]
fn a_log_without_clear_rates_is_refused() {
    Folder::empty()
        .with("a.log", "loss 0.5\n")
        .refuses("throughput a.log", &["a.log", "global_step/sec", "ms/step", "samples/sec"]);
    Folder::empty().with("a.log", "\nSpeed: 3,053.7 samples/sec").refuses("throughput a.log", &["line 2", "3,053.7"]);
}

/// The readings and the median of a log's only run.
#[track_caller]
fn only_run(log: &str) -> (u64, f64) {
    let runs = medians(&Folder::empty().with("a.log", log), "a.log");
    assert_eq!(runs.len(), 1, "{log}");
    (runs[0].1, runs[0].2)
}

#[test]
fn only_the_training_bars_of_keras_count() {
    let download = "Downloading data from a server\n5148/5148 [======] - 0s 1us/step\n";
    let predict = "900/900 [======] - 27s 30ms/step\n";
    for (train, evaluate) in [
        ("10/10 [======] - 1s 120ms/step - loss: 0.7\n", "10/10 [======] - 0s 25ms/step - loss: 0.5\n"),
        ("10/10 ━━━━━━ 1s 120ms/step - acc: 0.1 - loss: 0.7\n", "20/20 ━━━━━━ 1s 25ms/step - loss: 0.5\n"),
        ("10/10 - 1s - 120ms/step - loss: 0.7\n", "10/10 - 0s - 25ms/step - loss: 0.5\n"),
        ("10/10 - 1s - loss: 7.0e-01 - 1s/epoch - 120ms/step\n", "10/10 - 0s - loss: nan - 250ms/epoch - 25ms/step\n"),
    ] {
        for callback in ["", predict, evaluate] {
            let epochs = format!("Epoch 1/2\n{callback}{train}Epoch 2/2\n{callback}{train}");
            let log = format!("{download}{evaluate}{epochs}{evaluate}{predict}");
            assert_eq!(only_run(&log), (2, 0.12));
            assert_eq!(only_run(&log.replace('\n', " ")), (2, 0.12));
        }
        assert_eq!(only_run(&format!("{download}{train}{evaluate}{predict}")), (1, 0.12));
    }
    assert_eq!(only_run(&format!("{predict}global_step/sec: 4\n")), (1, 4.0));
    Folder::empty().with("a.log", download).refuses("throughput a.log", &["no step rates"]);
}

#[test]
fn validation_is_left_out_where_the_bar_shows_the_rate_before_it() {
    let frames = "\r1/6 ━━ 0s 104ms/step - loss: 1\r5/6 ━━ 0s 61ms/step - loss: 1\r6/6 ━━ 0s 61ms/step - loss: 1";
    let callback = "\r1/2 ━━ 0s 17ms/step\r2/2 ━━ 0s 14ms/step\n";
    let last = "\r6/6 ━━ 1s 83ms/step - loss: 1 - val_loss: 1\n";
    assert_eq!(only_run(&format!("Epoch 1/2\n{frames}{callback}{last}")), (1, 0.061));
    let report = Folder::empty().with("a.log", format!("Epoch 1/2\n{last}")).text("throughput a.log");
    assert_has(&report, &["0.083", "include each epoch's validation"]);
}

#[test]
fn the_total_time_decides_where_it_is_finer_and_agrees() {
    for (line, seconds) in [
        ("100/100 - 120s - 1s/step - loss: 0.2", 1.2),
        ("2500/2500 [======] - 11s 4ms/step - loss: 0.2", 0.0044),
        ("100/100 - 240s - loss: 0.2", 2.4),
        // The total includes half a minute of compiling, which the step's time leaves out.
        ("2000/2000 [======] - 38s 4ms/step - loss: 0.2", 0.004),
        // An unfinished bar shows the time that is left.
        (" 45/100 ━━━━━━ 55s 1s/step - loss: 0.2", 1.0),
    ] {
        assert_eq!(only_run(&format!("Epoch 1/2\n{line}\n")), (1, seconds));
    }
}

#[test]
fn old_keras_counts_samples() {
    for (log, samples) in [
        ("Train on 600 samples, validate on 10 samples\nEpoch 1/2\n600/600 [===] - 3s 5ms/step - loss: 0.2", 200.0),
        ("Epoch 1/2\n60000/60000 [===] - 5s 80us/step - loss: 0.2", 12_500.0),
        ("Epoch 1/2\n600/600 [===] - 3s 5ms/sample - loss: 0.2", 200.0),
        ("Train on 600 samples\nEpoch 1/2\n600/600 - 30s - loss: 0.2", 20.0),
    ] {
        let run = &Folder::empty().with("a.log", log).json("throughput a.log --batch 100")["runs"][0];
        let rounded = |key: &str| (run[key].as_f64().unwrap() * 1e3).round() / 1e3;
        assert_eq!([rounded("samples_per_second"), rounded("steps_per_second")], [samples, samples / 100.0], "{log}");
    }
}

#[test]
fn a_rate_past_the_peak_is_doubted() {
    let folder = Folder::empty().with("train.log", "global_step/sec: 10\n");
    let report =
        |peak| folder.text(&format!("throughput train.log --model testdata/resnet20 --batch 1 --peak-flops {peak}"));
    // Ten training steps of about 3 × 82 MFLOP.
    assert_has(&report("2G"), &["exceeds the peak"]);
    assert!(!report("3G").contains("exceeds the peak"));
}
