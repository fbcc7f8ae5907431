//! Putting things in an order in which each comes after all that it needs.

pub struct DependencyOrder {
    /// Without those that are on a cycle, or that need one that is.
    pub items: Vec<usize>,
    /// An item on a cycle, if there is one.
    pub cycle: Option<usize>,
}

/// Orders the items `0..count`. A need that is no item is never met.
pub fn dependency_order(count: usize, needs: impl Fn(usize) -> Vec<usize>) -> DependencyOrder {
    let needs = Vec::from_iter((0..count).map(needs));
    let mut unmet = Vec::from_iter(needs.iter().map(Vec::len));
    let mut needed_by = vec![Vec::new(); count];
    for (item, own_needs) in needs.iter().enumerate() {
        for &need in own_needs.iter().filter(|&&need| need < count) {
            needed_by[need].push(item);
        }
    }
    let mut items = Vec::from_iter((0..count).filter(|&item| unmet[item] == 0));
    let mut next = 0;
    while let Some(&ready) = items.get(next) {
        for &item in &needed_by[ready] {
            unmet[item] -= 1;
            if unmet[item] == 0 {
                items.push(item);
            }
        }
        next += 1;
    }
    // Following unmet needs from any item that is left comes round to one that was seen before.
    let is_left = |item: &usize| unmet.get(*item).is_some_and(|&count| count > 0);
    let first_need = |item: &usize| needs[*item].iter().copied().find(is_left);
    let mut is_seen = vec![false; count];
    let mut path = std::iter::successors((0..count).find(is_left), first_need);
    let cycle = path.find(|&item| std::mem::replace(&mut is_seen[item], true));
    DependencyOrder { items, cycle }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_follows_its_needs_and_a_cycle_is_named_by_one_of_its_own() {
        let needs = [vec![4], vec![2], vec![], vec![4], vec![2, 3]];
        let order = dependency_order(5, |item| needs[item].clone());
        assert_eq!((order.items, order.cycle), (vec![2, 1], Some(4)));
    }
}
