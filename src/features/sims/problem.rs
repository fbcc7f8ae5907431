//! What a built-in problem provides, and how the rest of the program sees it.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::{ControlFlow, RangeInclusive};

use fearless_simd::Level;

use super::random::Random;
use super::{Look, Viewer};
use crate::program::{Budget, NoAnswer};
use crate::support::reduce::{Edits, Reduce, Shrinkable};

#[derive(Debug, Clone, Copy)]
pub enum Form {
    /// Reads like the rules.
    Naive,
    Tuned(Level),
}

impl Form {
    /// Asks the processor what it can do, which is slow in a virtual machine: keep it out of timings.
    pub fn tuned() -> Self {
        Self::Tuned(Level::new())
    }
}

/// A parsed, valid input of one problem.
pub trait Problem: Clone + Send + Sync + 'static {
    const NAME: &str;
    /// On the Baekjoon online judge.
    const NUMBER: u32;
    const LOOK: Look;
    /// The size at which every dimension is at the contest's limit.
    const MAX_SIZE: usize;
    const SHAPES: &[&str];
    /// Shapes outside the contest's limits, made only when asked for by name.
    const OPT_IN_SHAPES: &[&str] = &[];

    fn parse(input: &[u8]) -> Result<Self, NoAnswer>;
    fn text(&self) -> Vec<u8>;
    fn solve(input: Cow<[u8]>, form: Form, budget: &mut Budget) -> Result<Vec<u8>, NoAnswer>;
    fn generate(random: &mut Random, size: usize, shape: &str) -> Self;

    fn steps(&self) -> usize;
    fn keep_steps(&mut self, count: usize);
    /// Shows the state before the first of `steps`, then each phase of each. Steps count from 1.
    fn trace(self, steps: RangeInclusive<usize>, viewer: &mut Viewer) -> ControlFlow<()>;

    fn simplifications(&self) -> Vec<Edits<Self>>;
    /// For each of the contest's limits, whether this input keeps it.
    fn contest_limits_kept(&self) -> Vec<bool>;
}

impl<P: Problem> Reduce for P {
    fn passes(&self) -> Vec<Edits<Self>> {
        self.simplifications()
    }

    fn text_if_valid(&self, parent: &Self) -> Option<Vec<u8>> {
        let mut limits = parent.contest_limits_kept().into_iter().zip(self.contest_limits_kept());
        let text = limits.all(|(before, after)| after || !before).then(|| self.text())?;
        Self::parse(&text).is_ok().then_some(text)
    }
}

/// Any [`Problem`], with its type forgotten. Inputs are decoded text.
pub trait Simulation: Sync {
    fn name(&self) -> &'static str;
    fn look(&self) -> Look;
    fn max_size(&self) -> usize;
    fn number(&self) -> u32;
    fn solve(&self, input: Cow<[u8]>, form: Form, budget: &mut Budget)
    -> Result<Vec<u8>, NoAnswer>;
    /// Without a shape the seed picks one. An unknown shape is an error that lists the known ones.
    fn generate(&self, seed: u64, size: usize, shape: Option<&str>) -> Result<Vec<u8>, String>;
    fn steps(&self, input: &[u8]) -> Result<usize, NoAnswer>;
    /// The same input, ending after `steps` steps.
    fn cut(&self, input: &[u8], steps: usize) -> Result<Vec<u8>, NoAnswer>;
    fn trace(
        &self,
        input: &[u8],
        steps: RangeInclusive<usize>,
        viewer: &mut Viewer,
    ) -> Result<(), NoAnswer>;
    fn shrinkable(&self, input: &[u8]) -> Result<Box<dyn Shrinkable>, NoAnswer>;
}

pub struct Registered<P>(PhantomData<P>);

impl<P> Registered<P> {
    pub const NEW: Self = Self(PhantomData);
}

impl<P: Problem> Simulation for Registered<P> {
    fn name(&self) -> &'static str {
        P::NAME
    }

    fn number(&self) -> u32 {
        P::NUMBER
    }

    fn look(&self) -> Look {
        P::LOOK
    }

    fn max_size(&self) -> usize {
        P::MAX_SIZE
    }

    fn solve(
        &self,
        input: Cow<[u8]>,
        form: Form,
        budget: &mut Budget,
    ) -> Result<Vec<u8>, NoAnswer> {
        P::solve(input, form, budget)
    }

    fn generate(&self, seed: u64, size: usize, shape: Option<&str>) -> Result<Vec<u8>, String> {
        let mut random = Random::new(seed);
        let picked = P::SHAPES[random.below(P::SHAPES.len())];
        let (shape, known) = (shape.unwrap_or(picked), [P::SHAPES, P::OPT_IN_SHAPES].concat());
        if !known.contains(&shape) {
            return Err(format!("{} has no shape `{shape}`; it has {}", P::NAME, known.join(", ")));
        }
        Ok(P::generate(&mut random, size.clamp(1, P::MAX_SIZE), shape).text())
    }

    fn steps(&self, input: &[u8]) -> Result<usize, NoAnswer> {
        Ok(P::parse(input)?.steps())
    }

    fn cut(&self, input: &[u8], steps: usize) -> Result<Vec<u8>, NoAnswer> {
        let mut problem = P::parse(input)?;
        problem.keep_steps(steps);
        Ok(problem.text())
    }

    fn trace(
        &self,
        input: &[u8],
        steps: RangeInclusive<usize>,
        viewer: &mut Viewer,
    ) -> Result<(), NoAnswer> {
        // The viewer knows whether it stopped early.
        let _ = P::parse(input)?.trace(steps, viewer);
        Ok(())
    }

    fn shrinkable(&self, input: &[u8]) -> Result<Box<dyn Shrinkable>, NoAnswer> {
        Ok(Box::new(P::parse(input)?))
    }
}
