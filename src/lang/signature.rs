//! Which arguments a function, kernel or built-in takes.

use crate::model::{Code, Name, choose_from};
use rustc_hash::FxHashSet;

#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub name: Name,
    /// These can be given by position or by name.
    pub parameters: Vec<Name>,
    /// How many of `parameters`, from the first, must be given.
    pub required: usize,
    /// Whether more positional arguments may follow.
    pub variadic: bool,
    /// These can be given only by name.
    pub options: Vec<Name>,
    /// Whether any name is an option.
    pub open: bool,
}

/// Why a call does not fit a signature.
#[derive(Debug)]
pub struct Mismatch {
    pub code: Code,
    pub message: String,
    pub help: Option<String>,
}

impl Signature {
    /// A signature whose parameters are all required.
    pub fn exact(name: Name, parameters: Vec<Name>) -> Self {
        Signature { name, required: parameters.len(), parameters, ..Signature::default() }
    }

    /// Reads the notation of [`super::Builtin::usage`].
    pub(super) fn from_usage(name: &str, list: &str) -> Self {
        let mut signature = Signature { name: name.into(), ..Signature::default() };
        for parameter in list.split(", ").filter(|parameter| !parameter.is_empty()) {
            match parameter.split_once(':') {
                Some((_, value)) if value.ends_with("...") => signature.open = true,
                Some((option, _)) => signature.options.push(option.into()),
                None if parameter.ends_with("...") => signature.variadic = true,
                None => {
                    signature.required += usize::from(!parameter.ends_with('?'));
                    signature.parameters.push(parameter.trim_end_matches('?').into());
                }
            }
        }
        signature
    }

    /// Checks a call with so many positional arguments, and then these named ones.
    #[inline]
    pub fn check(&self, positional: usize, names: &[Name]) -> Result<(), Box<Mismatch>> {
        if positional > self.parameters.len() && !self.variadic {
            return Err(self.wrong_count(positional));
        }
        if !names.is_empty() {
            self.check_names(positional, names)?;
        }
        match self.parameters[..self.required].iter().skip(positional).find(|wanted| !names.contains(wanted)) {
            Some(missing) => Err(self.mismatch(format!("`{}` is missing its argument `{missing}`", self.name))),
            None => Ok(()),
        }
    }

    fn check_names(&self, positional: usize, names: &[Name]) -> Result<(), Box<Mismatch>> {
        if self.open {
            return Ok(());
        }
        let mut seen = FxHashSet::default();
        for name in names {
            let position = self.parameters.iter().position(|parameter| parameter == name);
            if position.is_some_and(|position| position < positional) || names.len() > 1 && !seen.insert(name) {
                return Err(self.mismatch(format!("`{}` is given `{name}` twice", self.name)));
            }
            if position.is_none() && !self.options.contains(name) {
                let known: Vec<&str> =
                    self.parameters.iter().skip(positional).chain(&self.options).map(|n| &**n).collect();
                let message = format!("`{}` has no argument `{name}`", self.name);
                let help = (!known.is_empty()).then(|| choose_from(name, &known));
                return Err(Box::new(Mismatch { code: Code::Name, message, help }));
            }
        }
        Ok(())
    }

    fn wrong_count(&self, given: usize) -> Box<Mismatch> {
        let most = self.parameters.len();
        let bound = if self.required < most { "at most " } else { "" };
        let plural = if most == 1 { "" } else { "s" };
        self.mismatch(format!("`{}` takes {bound}{most} positional argument{plural}, not {given}", self.name))
    }

    fn mismatch(&self, message: String) -> Box<Mismatch> {
        let options = self.options.iter().map(|option| format!("{option}: ..."));
        let list: Vec<String> = self.parameters.iter().map(ToString::to_string).chain(options).collect();
        let help = Some(format!("call it as `{}({})`", self.name, list.join(", ")));
        Box::new(Mismatch { code: Code::Type, message, help })
    }
}
