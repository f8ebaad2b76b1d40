//! Times the readers on generated files, beside `pandas.read_csv` if `python3` has it.
//!
//! `cargo bench -p ferrokern-io -- [EDGES [FORMAT...]]`

use ferrokern_io::{Graph, Options, Source, read_graph};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const RUNS: usize = 3;
const EDGES_PER_VERTEX: u64 = 10;

/// The name, and the arguments with which pandas reads the same file.
const FORMATS: [(&str, &str); 12] = [
    ("dimacs", "sep=' ', header=None, skiprows=1"),
    ("pace", "sep=' ', header=None, skiprows=1"),
    ("mtx", "sep=' ', header=None, skiprows=2"),
    ("tntp", "sep='\\t', skiprows=3"),
    ("metis", "sep=' ', header=None, skiprows=1"),
    ("blanks", "sep=' ', header=None"),
    ("csv", ""),
    ("csv-long-numbers", ""),
    ("csv-names", ""),
    ("csv-quoted-names", ""),
    ("networkx", "sep=' ', header=None"),
    ("matrix", "header=None"),
];

fn random(seed: u64) -> u64 {
    let mixed = seed.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ mixed >> 31).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 16
}

/// Edges in no order, which is the hardest case for looking names up.
fn generate(format: &str, edges: u64, out: &mut impl Write) -> io::Result<()> {
    let (n, side) = (edges / EDGES_PER_VERTEX, edges.isqrt());
    match format {
        "dimacs" => writeln!(out, "p sp {n} {edges}")?,
        "pace" => writeln!(out, "p tw {n} {edges}")?,
        "mtx" => writeln!(out, "%%MatrixMarket matrix coordinate real general\n{n} {n} {edges}")?,
        "tntp" => writeln!(
            out,
            "<NUMBER OF NODES> {n}\n<NUMBER OF LINKS> {edges}\n<END OF METADATA>\n\
             ~\tinit_node\tterm_node\tcapacity\tlength\tfree_flow_time\tb\tpower\t;"
        )?,
        "metis" => writeln!(out, "{n} {}", edges / 2)?,
        _ if format.starts_with("csv") => writeln!(out, "from,to,minutes")?,
        _ => {}
    }
    for edge in 0..if format == "matrix" { side * side } else { edges } {
        let (a, b) = (1 + random(3 * edge) % n, 1 + random(3 * edge + 1) % n);
        let hundredths = 1 + random(3 * edge + 2) % 9999;
        let w = format_args!("{}.{:02}", hundredths / 100, hundredths % 100);
        let end = |row_length, between| if (edge + 1) % row_length == 0 { '\n' } else { between };
        match format {
            "dimacs" => writeln!(out, "a {a} {b} {hundredths}"),
            "pace" => writeln!(out, "{a} {b}"),
            "mtx" | "blanks" => writeln!(out, "{a} {b} {w}"),
            "tntp" => writeln!(out, "\t{a}\t{b}\t900\t{w}\t{w}\t0.15\t4\t;"),
            "csv" => writeln!(out, "{a},{b},{w}"),
            "csv-long-numbers" => writeln!(out, "{},{},{w}", a * 10_007, b * 10_007),
            "csv-names" => writeln!(out, "stop {a},stop {b},{w}"),
            "csv-quoted-names" => writeln!(out, "\"stop {a}\",\"stop {b}\",{w}"),
            "networkx" => writeln!(out, "{a} {b} {{'weight': {w}}}"),
            "matrix" => write!(out, "{w}{}", end(side, ',')),
            _ => {
                // Steps that come in pairs, forward and back, list each edge from both its ends.
                let step = 1 + random(edge % EDGES_PER_VERTEX / 2) % (n / 2 - 1);
                let step = if edge % 2 == 0 { step } else { n - step };
                let neighbour = 1 + (edge / EDGES_PER_VERTEX + step) % n;
                write!(out, "{neighbour}{}", end(EDGES_PER_VERTEX, ' '))
            }
        }?;
    }
    out.flush()
}

/// Runs in a process of its own, whose peak memory is then the reader's.
fn time_one(path: &str, format: &str) -> io::Result<()> {
    let mut options = Options::default();
    options.format = format.parse().ok();
    let start = Instant::now();
    let graph: Graph = read_graph(Source::file(path), &options).map_err(io::Error::other)?;
    let seconds = start.elapsed().as_secs_f64();
    assert!(!graph.weights().is_empty());
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("0");
    // The user and the system time, in hundredths of a second.
    let ticks = std::fs::read_to_string("/proc/self/stat")?;
    let ticks: f64 =
        ticks.split(' ').skip(13).take(2).filter_map(|it| it.parse::<f64>().ok()).sum();
    println!("{seconds} {} {}", peak.trim().trim_end_matches(" kB"), ticks / 100.0);
    Ok(())
}

/// The numbers that the fastest run printed, of which the first is its time.
fn best(command: &mut Command) -> Option<Vec<f64>> {
    let mut run = || {
        let output = command.output().ok().filter(|output| output.status.success())?;
        String::from_utf8(output.stdout)
            .ok()?
            .split_whitespace()
            .map(|it| it.parse().ok())
            .collect()
    };
    let runs: Vec<Vec<f64>> = (0..RUNS).map(|_| run()).collect::<Option<_>>()?;
    runs.into_iter().min_by(|a, b| a[0].total_cmp(&b[0]))
}

fn pandas(path: &Path, arguments: &str) -> Option<f64> {
    let script = format!(
        "import pandas, sys, time\nstart = time.perf_counter()\n\
         table = pandas.read_csv(sys.argv[1], {arguments})\nprint(time.perf_counter() - start)"
    );
    best(Command::new("python3").args(["-c", &script]).arg(path)).map(|numbers| numbers[0])
}

fn main() -> io::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    if let [flag, path, format] = &arguments[..]
        && flag == "--time"
    {
        return time_one(path, format);
    }
    let edges =
        arguments.first().map_or(Ok(10_000_000), |it| it.parse()).map_err(io::Error::other)?;
    assert!(edges >= 1000 && edges % 20 == 0, "give a multiple of 20, from 1000 up");
    let is_wanted = |name: &str| arguments.len() < 2 || arguments.iter().any(|it| it == name);

    let file = tempfile::NamedTempFile::new()?;
    println!(
        "| Format | File, MB | Seconds | CPU seconds | Peak memory, MB | pandas, seconds |\n|---|---|---|---|---|---|"
    );
    for (format, pandas_arguments) in FORMATS.into_iter().filter(|(name, _)| is_wanted(name)) {
        generate(format, edges, &mut BufWriter::new(File::create(file.path())?))?;
        let ours =
            best(Command::new(std::env::current_exe()?).arg("--time").arg(file.path()).arg(format));
        let ours = ours.ok_or_else(|| io::Error::other(format!("{format} was not read")))?;
        println!(
            "| {format} | {:.0} | {:.2} | {:.2} | {:.0} | {} |",
            file.path().metadata()?.len() as f64 / 1e6,
            ours[0],
            ours[2],
            ours[1] * 1024.0 / 1e6,
            pandas(file.path(), pandas_arguments).map_or("none".into(), |it| format!("{it:.2}")),
        );
    }
    Ok(())
}
