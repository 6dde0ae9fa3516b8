//! Finds the `turnlint.toml` for a file, and applies the options that override it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::files::{STANDARD_INPUT, normalize, or_current, read_text};
use super::{Error, Project, Result};
use crate::config::{Config, Settings};
use crate::formats::Format;
use crate::formats::schema::validator::Validator;
use crate::lint::RuleId;
use crate::privacy::Pattern;

pub const CONFIG_NAME: &str = "turnlint.toml";

/// Which configuration file to use.
#[derive(Default)]
pub enum ConfigChoice {
    /// The `turnlint.toml` in each input's folder, or the nearest one above it.
    #[default]
    Nearest,
    File(PathBuf),
    None,
}

/// The configuration files loaded so far, so that each is read once.
#[derive(Default)]
pub struct Cache {
    current_folder: OnceLock<PathBuf>,
    /// The settings of a file that has no configuration.
    defaults: Settings,
    /// By absolute folder. `Ok(None)` if the folder has no configuration file.
    configs: Mutex<HashMap<PathBuf, Cached>>,
}

type Cached = Result<Option<Arc<Config>>, Arc<Error>>;

impl Project {
    /// The settings for the file at `path`, which need not exist.
    pub fn settings(&self, path: &Path) -> Result<Settings> {
        let settings =
            self.config_for(path)?.map(|(config, path)| config.settings(path.as_deref()));
        Ok(self.overrides.apply(settings.unwrap_or_else(|| self.cache.defaults.clone())))
    }

    /// True if `folder` has a `turnlint.toml` with a course title, or an invalid one that may have.
    pub(super) fn starts_course(&self, folder: &Path) -> bool {
        let config = folder.join(CONFIG_NAME);
        config.is_file() && !self.settings(&config).is_ok_and(|it| it.course.title.is_none())
    }

    /// True if `exclude` matches `path`. An invalid configuration excludes nothing: its error is
    /// reported when the file is read.
    pub(super) fn excludes(&self, path: &Path) -> bool {
        matches!(self.config_for(path), Ok(Some((config, Some(path)))) if config.excludes(&path))
    }

    /// The configuration for `path`, and `path` relative to its folder if it lies inside that.
    fn config_for(&self, path: &Path) -> Result<Option<(Arc<Config>, Option<PathBuf>)>> {
        let Cache { current_folder, configs, .. } = &self.cache;
        let here = current_folder.get_or_init(|| std::env::current_dir().unwrap_or_default());
        // Links are not resolved: a linked folder belongs to the project that links to it.
        let absolute = |path| normalize(&here.join(path), |path| path);
        let file = absolute(path);
        let mut configs = configs.lock().unwrap_or_else(PoisonError::into_inner);
        let mut config_in = |folder: &Path, explicit: Option<&Path>| {
            let cached = configs.entry(folder.to_owned()).or_insert_with(|| {
                let file = explicit.map_or_else(|| folder.join(CONFIG_NAME), Path::to_owned);
                let exists = explicit.is_some() || file.symlink_metadata().is_ok();
                let short = or_current(file.strip_prefix(here).unwrap_or(&file));
                exists.then(|| load(short).map(Arc::new).map_err(Arc::new)).transpose()
            });
            let relative = || file.strip_prefix(folder).ok().filter(|_| path != STANDARD_INPUT);
            Ok(cached.clone()?.map(|config| (config, relative().map(Path::to_owned))))
        };
        match &self.config {
            ConfigChoice::None => Ok(None),
            ConfigChoice::File(chosen) => {
                let chosen = absolute(chosen);
                config_in(chosen.parent().unwrap_or(&chosen), Some(&chosen))
            }
            ConfigChoice::Nearest => {
                let mut folders = file.ancestors().skip(1);
                folders.find_map(|folder| config_in(folder, None).transpose()).transpose()
            }
        }
    }
}

fn load(path: &Path) -> Result<Config> {
    let text = read_text(path)?;
    Config::parse(&text).map_err(|cause| {
        let before = &text[..text.floor_char_boundary(cause.place.start)];
        let line = before.matches('\n').count() + 1;
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        Error::InvalidConfig { path: path.into(), line, column, cause }
    })
}

/// Options that take precedence over every configuration file.
#[derive(Default)]
pub struct Overrides {
    pub format: Option<&'static Format>,
    /// The JSON pointer of the list of messages.
    pub messages_at: Option<String>,
    /// As in [`crate::formats::read::ReadOptions`].
    pub keeps_text: bool,
    /// If not empty, only these rules run, and those that report unreadable content.
    pub select: Vec<RuleId>,
    pub ignore: Vec<RuleId>,
    pub allow_pending: bool,
    pub custom_schema: Option<Arc<Validator>>,
    /// Added to the privacy deny list.
    pub deny: Vec<Pattern>,
    /// Added to the privacy allow list.
    pub allow: Vec<Pattern>,
}

impl Overrides {
    fn apply(&self, mut settings: Settings) -> Settings {
        let Settings { read, rules, privacy, .. } = &mut settings;
        (read.format, read.messages_at) = (self.format, self.messages_at.clone());
        read.keeps_text = self.keeps_text;
        privacy.deny.extend(self.deny.iter().cloned());
        privacy.allow.extend(self.allow.iter().cloned());
        rules.custom_schema.clone_from(&self.custom_schema);
        rules.allow_pending |= self.allow_pending;
        for &rule in RuleId::ALL.iter().filter(|_| !self.select.is_empty()) {
            let is_selected = self.select.contains(&rule);
            let reports_damage = rule.reports_damage();
            if is_selected && rule.level_in(rules).is_none() {
                rules.levels.insert(rule, Some(rule.rule().level));
            } else if !is_selected && !reports_damage {
                rules.levels.insert(rule, None);
            }
        }
        rules.levels.extend(self.ignore.iter().map(|&rule| (rule, None)));
        settings
    }
}
