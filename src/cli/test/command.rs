//! The files and the output of `slipway test`, and of `explain --save-test`.

use std::collections::hash_map::{Entry, HashMap};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};

use super::case::Subject;
use super::forecast::Forecaster;
use super::results::{self, Comparison, Row};
use super::saved;
use super::suite::{self, Case, Expected, Suite};
use crate::cli::explain::{self, Paste, Pasted};
use crate::cli::{Global, Output, complain};
use crate::config::{Config, input};
use crate::model::text::one_line;

/// As with `diff`, 1 means that something differs.
const TROUBLE: u8 = 2;

#[derive(clap::Args)]
pub struct Args {
    /// Files of tests; with --baseline, also the output of `kubectl get pod,events,nodes`
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// List the pods whose verdict under this configuration differs from that under --config
    #[arg(long, value_name = "FILE", value_delimiter = ',')]
    baseline: Vec<PathBuf>,
}

pub fn run(args: &Args, global: &Global) -> ExitCode {
    let differs = compare(args, global).and_then(|rows| {
        print(&rows, global.output)?;
        Ok(rows.iter().any(|row| row.comparison.differs()))
    });
    differs.map(u8::from).map(ExitCode::from).unwrap_or_else(|error| {
        complain(&error);
        TROUBLE.into()
    })
}

fn print(rows: &[Row], output: Output) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let written = match output {
        Output::Text => out.write_all(results::text(rows).as_bytes()),
        Output::Json => {
            rows.iter().try_for_each(|row| writeln!(out, "{}", serde_json::to_string(row)?))
        }
    };
    // A reader that leaves early must not change the exit code.
    written.or_else(|it| if it.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(it) })
}

fn compare(args: &Args, global: &Global) -> anyhow::Result<Vec<Row>> {
    let mut configs = Configs::default();
    let baseline = (!args.baseline.is_empty()).then(|| configs.load(&args.baseline)).transpose()?;
    let mut rows = Vec::new();
    for path in &args.files {
        let file = path.display().to_string();
        let job = Job { path, given: &global.config, baseline: baseline.as_ref() };
        let compared = job.run(&mut configs).with_context(|| file.clone())?;
        let row = |(name, comparison)| Row { file: file.clone(), name, comparison };
        rows.extend(compared.into_iter().map(row));
    }
    Ok(rows)
}

/// Each configuration is read, and warned of, once.
#[derive(Default)]
struct Configs(HashMap<Vec<PathBuf>, Config>);

impl Configs {
    fn load(&mut self, files: &[PathBuf]) -> anyhow::Result<Config> {
        if let Some(config) = self.0.get(files) {
            return Ok(config.clone());
        }
        let loaded = Config::load(files, std::env::vars_os())?;
        if files.is_empty() {
            eprintln!("No configuration is named, so the defaults apply.");
        }
        loaded.tolerated.iter().chain(&loaded.warnings).for_each(|it| eprintln!("warning: {it}"));
        self.0.insert(files.into(), loaded.config.clone());
        Ok(loaded.config)
    }
}

/// The work on one file.
struct Job<'a> {
    path: &'a Path,
    /// The files of `--config`, which take the place of those that a suite names.
    given: &'a [PathBuf],
    baseline: Option<&'a Config>,
}

/// Pods that are evidence on each other, and their judges.
struct Group {
    paste: Paste,
    judge: Forecaster,
    baseline: Option<Forecaster>,
}

impl Job<'_> {
    fn run(&self, configs: &mut Configs) -> anyhow::Result<Vec<(String, Comparison)>> {
        let text = read(self.path)?;
        if let Some(baseline) = self.baseline.filter(|_| !suite::is_suite(&text)) {
            let paste = explain::read(&text).map_err(|error| anyhow!("{error}"))?;
            let before = Forecaster::new(baseline, &paste)?;
            let after = Forecaster::new(&configs.load(self.given)?, &paste)?;
            let change = |it| Comparison::change(before.forecast(it), after.forecast(it));
            return Ok(paste.pods.iter().map(|it| (it.name(), change(it))).collect());
        }
        let mut compared = Vec::new();
        for Suite { config, tests, .. } in suite::read(&text)? {
            let named: Vec<_> = config.iter().map(|file| self.beside(file)).collect();
            let config = configs.load(if self.given.is_empty() { &named } else { self.given })?;
            let mut files = HashMap::new();
            for (index, case) in tests.iter().enumerate() {
                let comparison = self.case(case, &config, &mut files);
                let place = || format!("tests[{index}] ({})", one_line(&case.name));
                compared.push((case.name.clone(), comparison.with_context(place)?));
            }
        }
        Ok(compared)
    }

    fn case<'c>(
        &self,
        case: &'c Case,
        config: &Config,
        files: &mut HashMap<&'c Path, Group>,
    ) -> anyhow::Result<Comparison> {
        let group = match case.subject()? {
            Subject::Alone(pod) => &self.group((*pod).into(), config)?,
            Subject::InFile(file) => &*match files.entry(file) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let path = self.beside(file);
                    let paste = read(&path)
                        .and_then(|text| explain::read(&text).map_err(|it| anyhow!("{it}")));
                    new.insert(self.group(paste.context(path.display().to_string())?, config)?)
                }
            },
        };
        Ok(group.compare(case.pick(&group.paste)?, &case.expect))
    }

    fn group(&self, paste: Paste, config: &Config) -> anyhow::Result<Group> {
        let judge = Forecaster::new(config, &paste)?;
        let baseline = self.baseline.map(|it| Forecaster::new(it, &paste)).transpose()?;
        Ok(Group { paste, judge, baseline })
    }

    fn beside(&self, file: &Path) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(file)
    }
}

impl Group {
    fn compare(&self, pod: &Pasted, expected: &Expected) -> Comparison {
        let got = self.judge.forecast(pod);
        match &self.baseline {
            Some(baseline) => Comparison::change(baseline.forecast(pod), got),
            None => Comparison::test(expected, got),
        }
    }
}

fn read(path: &Path) -> anyhow::Result<String> {
    Ok(input::read(path, input::EXPLAIN_BYTES)?)
}

/// Writes the pods to a new file of tests, which names `config_files` as its configuration.
pub fn save(
    path: &Path,
    paste: &Paste,
    config: &Config,
    config_files: &[PathBuf],
    keeps_app_text: bool,
) -> anyhow::Result<()> {
    let cannot = || format!("cannot save {}", path.display());
    ensure!(path != Path::new("-"), "--save-test takes the name of a new file");
    let directory = std::path::absolute(path).and_then(|it| it.with_file_name("").canonicalize());
    let directory = directory.with_context(cannot)?;
    // A pipe cannot be read again, and so is not named.
    let files = config_files.iter().filter(|file| file.is_file()).filter_map(|file| {
        let relative = pathdiff::diff_paths(file.canonicalize().ok()?, &directory)?;
        Some(relative.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    });
    let (text, tests) =
        saved::write(&paste.pods, config, &files.collect::<Vec<_>>(), keeps_app_text)
            .with_context(cannot)?;
    let mut file = File::create_new(path).with_context(cannot)?;
    let written = file.write_all(text.as_bytes());
    written.inspect_err(|_| drop(fs::remove_file(path))).with_context(cannot)?;
    for (pod, test) in paste.pods.iter().zip(tests) {
        let line =
            format!("Saved {} as \"{}\", which expects: {}.", pod.name(), test.name, test.expects);
        eprintln!("{}", one_line(&line));
        if test.has_private_text {
            eprintln!(
                "  It keeps a name or some of its app's words, since the verdict depends on them."
            );
        }
    }
    eprintln!(
        "Messages may still hold paths and other names. Read {} before you share it.",
        path.display()
    );
    Ok(())
}
