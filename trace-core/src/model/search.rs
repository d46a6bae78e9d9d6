//! A search for callers that go through a long list nearly in order.

/// Like `partition_point`, at a cost that follows the distance from `hint`, which is then moved to the answer.
#[inline]
pub(crate) fn partition_near<T>(items: &[T], hint: &mut usize, is_before: impl Fn(&T) -> bool) -> usize {
    let (from, mut reach) = ((*hint).min(items.len()), 1);
    let near = if items.get(from).is_some_and(&is_before) {
        while items.get(from + reach).is_some_and(&is_before) {
            reach *= 2;
        }
        from + reach / 2 + 1..items.len().min(from + reach)
    } else {
        while from >= reach && !is_before(&items[from - reach]) {
            reach *= 2;
        }
        from.saturating_sub(reach)..from - reach / 2
    };
    *hint = near.start + items[near].partition_point(is_before);
    *hint
}

#[test]
fn a_search_from_any_hint_equals_a_plain_one() {
    for length in 0..20 {
        let items: Vec<usize> = (0..length).collect();
        for (limit, mut hint) in (0..=length).flat_map(|limit| (0..length + 3).map(move |hint| (limit, hint))) {
            assert_eq!((partition_near(&items, &mut hint, |&it| it < limit), hint), (limit, limit));
        }
    }
}
