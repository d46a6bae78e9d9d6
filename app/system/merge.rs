//! Three-way merges, for what several windows change at once.
//!
//! `base` is what both sides started from, `mine` is what this window has made of it, and `theirs` what the others
//! have. What either side has added stays, and what either has removed stays removed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;

/// If both have changed it, mine wins.
pub fn value<T: Clone + PartialEq>(base: &T, mine: &T, theirs: &T) -> T {
    if mine == base { theirs.clone() } else { mine.clone() }
}

/// A change to an item removes it and adds another, so an item that both have changed is there in both forms.
pub fn list<T: Clone + Eq + Hash>(base: &[T], mine: &[T], theirs: &[T]) -> Vec<T> {
    list_by([base, mine, theirs], |_, _| true)
}

/// What they have added goes to the end, unless it stands in the place of an old item and `is_change` of that.
pub fn list_by<T: Clone + Eq + Hash>([base, mine, theirs]: [&[T]; 3], is_change: fn(&T, &T) -> bool) -> Vec<T> {
    if mine == base {
        return theirs.to_vec();
    }
    let [base, mine, theirs] = [base, mine, theirs].map(told_apart);
    let [in_base, in_mine, in_theirs] = [&base, &mine, &theirs].map(|list| list.iter().collect::<HashSet<_>>());
    let is_removed = |item: &(&T, usize)| in_base.contains(item) && !in_theirs.contains(item);
    let (mut in_place_of, mut at_end) = (HashMap::new(), Vec::new());
    for (place, added) in theirs.iter().enumerate().filter(|(_, it)| !in_base.contains(it) && !in_mine.contains(it)) {
        match base.get(place).filter(|&old| is_removed(old) && in_mine.contains(old) && is_change(old.0, added.0)) {
            Some(old) => _ = in_place_of.insert(old, added),
            None => at_end.push(added),
        }
    }
    let kept =
        mine.iter().filter_map(|item| if is_removed(item) { in_place_of.get(item).copied() } else { Some(item) });
    kept.chain(at_end).map(|&(item, _)| item.clone()).collect()
}

/// The items of `one` that `other` has too.
pub fn common<T: Clone + Eq + Hash>(one: &[T], other: &[T]) -> Vec<T> {
    let in_other: HashSet<_> = told_apart(other).into_iter().collect();
    told_apart(one).into_iter().filter(|item| in_other.contains(item)).map(|(item, _)| item.clone()).collect()
}

/// Each item, with how many equal ones come before it.
fn told_apart<T: Eq + Hash>(list: &[T]) -> Vec<(&T, usize)> {
    let mut seen = HashMap::new();
    list.iter().map(|item| (item, *seen.entry(item).and_modify(|count| *count += 1).or_default())).collect()
}

/// Line by line.
pub fn text(base: &str, mine: &str, theirs: &str) -> String {
    let [base, mine, theirs] = [base, mine, theirs].map(lines);
    list(&base, &mine, &theirs).join("\n")
}

/// Unlike [`str::lines`], joining these gives the text back.
pub fn lines(text: &str) -> Vec<&str> {
    if text.is_empty() { Vec::new() } else { text.split('\n').collect() }
}

/// `both` merges an entry that both have changed, from its base if it has one. A change outlasts a removal.
pub fn map<K: Clone + Ord, V: Clone + PartialEq>(
    [base, mine, theirs]: [&BTreeMap<K, V>; 3],
    both: impl Fn(Option<&V>, &V, &V) -> V,
) -> BTreeMap<K, V> {
    let entry = |key: &K| match (base.get(key), mine.get(key), theirs.get(key)) {
        (base, mine, theirs) if mine == base => theirs.cloned(),
        (base, mine, theirs) if theirs == base => mine.cloned(),
        (base, Some(mine), Some(theirs)) => Some(both(base, mine, theirs)),
        (_, mine, theirs) => mine.or(theirs).cloned(),
    };
    mine.keys().chain(theirs.keys()).filter_map(|key| Some((key.clone(), entry(key)?))).collect()
}

#[test]
fn additions_and_removals_of_both_sides_hold() {
    for [base, mine, theirs, merged] in [
        ["", "a", "b", "ab"],
        ["", "a", "a", "a"],
        ["abc", "ac", "abcd", "acd"],
        ["abc", "abcd", "ac", "acd"],
        ["abc", "abcd", "aBc", "aBcd"],
        ["abc", "aXc", "aYc", "aXcY"],
        ["abc", "ac", "aBc", "acB"],
        ["ab", "b", "a", ""],
        ["a-", "a-b-", "-", "-b-"],
        ["ab", "ab", "ba", "ba"],
    ] {
        assert_eq!(list(base.as_bytes(), mine.as_bytes(), theirs.as_bytes()), merged.as_bytes(), "{mine} {theirs}");
    }
    assert_eq!(text("one", "one\nmine\n", "one!"), "one!\nmine\n");
}
