//! Values that replace those of a model's constants.

use std::fmt;

use crate::base::{Result, Source};
use crate::model::description::Value;
use crate::syntax::smv::{File, Item};

/// A constant of `main`, and the value to give it. It is displayed as `N = 3`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// The name of the constant.
    pub name: String,
    /// What replaces its body: a Boolean or an integer, as the body is.
    pub value: Value,
}

impl Setting {
    /// Those of `settings` whose names `main` defines in `source`.
    pub(crate) fn defined_in(settings: &[Self], source: &Source) -> Result<Vec<Self>> {
        let file = File::parse(source)?;
        let main = file.modules.iter().find(|module| module.name.as_name() == Some("main"));
        let is_defined = |setting: &&Self| {
            let mut items = main.iter().flat_map(|main| &main.items);
            items.any(|item| matches!(item, Item::Define(name, _) if name.as_name() == Some(&setting.name)))
        };
        Ok(settings.iter().filter(is_defined).cloned().collect())
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name, self.value)
    }
}
