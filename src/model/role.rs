//! What a program is there for.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Engine,
    Reference,
    Generator,
    Validator,
    Checker,
    Interactor,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Engine => "engine",
            Self::Reference => "reference",
            Self::Generator => "generator",
            Self::Validator => "validator",
            Self::Checker => "checker",
            Self::Interactor => "interactor",
        })
    }
}
