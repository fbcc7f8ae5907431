//! Finding an object's entries by their keys, in a few bytes for each.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{BuildHasher, RandomState};

use serde_json::value::RawValue;

use super::parse::Entries;

/// The entries of one object, which are taken out as they find their partners in another.
pub struct Unpaired<'a> {
    entries: Entries<'a>,
    hasher: RandomState,
    /// In the order of their hashes, their keys and their places.
    marks: Vec<Mark>,
}

struct Mark {
    hash: u32,
    /// The limit on a text's size keeps this in range.
    distance: u32,
    is_taken: bool,
}

impl<'a> Unpaired<'a> {
    pub fn of(entries: Entries<'a>) -> Self {
        let hasher = RandomState::new();
        let (mut marks, mut rest, mut distance) = (Vec::new(), entries.clone(), 0);
        while let Some((key, _)) = rest.next() {
            marks.push(Mark { hash: hasher.hash_one(key) as u32, distance, is_taken: false });
            distance = entries.distance_to(&rest) as u32;
        }
        let key = |mark: &Mark| entries.key_at(mark.distance as usize);
        marks.sort_unstable_by(|a, b| {
            a.hash.cmp(&b.hash).then_with(|| key(a).cmp(&key(b))).then(a.distance.cmp(&b.distance))
        });
        Self { entries, hasher, marks }
    }

    /// The value of the first entry with this key that has not been taken.
    pub fn take(&mut self, key: &str) -> Option<&'a RawValue> {
        let hash = self.hasher.hash_one(key) as u32;
        let order = |mark: &Mark| {
            mark.hash.cmp(&hash).then_with(|| {
                self.entries.key_at(mark.distance as usize).as_deref().cmp(&Some(key))
            })
        };
        let place = self.marks.partition_point(|mark| match order(mark) {
            Ordering::Equal => mark.is_taken,
            other => other.is_lt(),
        });
        let distance = self.marks.get(place).filter(|mark| order(mark).is_eq())?.distance;
        let (_, value) = self.entries.at(distance as usize)?;
        self.marks[place].is_taken = true;
        Some(value)
    }

    /// Those that were never taken, in the object's order.
    pub fn rest(mut self) -> impl Iterator<Item = (Cow<'a, str>, &'a RawValue)> {
        self.marks.retain(|mark| !mark.is_taken);
        self.marks.sort_unstable_by_key(|mark| mark.distance);
        self.marks.into_iter().filter_map(move |mark| self.entries.at(mark.distance as usize))
    }
}
