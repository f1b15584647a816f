use fastrand::Rng;

use super::{Dfa, Nfa, Regex, Symbol};

fn regex(rng: &mut Rng, depth: u32) -> Regex {
    let parts = |rng: &mut Rng| (0..rng.u32(..4)).map(|_| regex(rng, depth - 1)).collect();
    match if depth == 0 { 0 } else { rng.u32(..4) } {
        0 => Regex::Letter((0..3).filter(|_| rng.bool()).collect()),
        1 => Regex::Sequence(parts(rng)),
        2 => Regex::Choice(parts(rng)),
        _ => Regex::Repeat(regex(rng, depth - 1).into(), rng.u32(..2), rng.bool().then(|| rng.u32(1..3))),
    }
}

/// By the definition.
fn matches(regex: &Regex, word: &[Symbol]) -> bool {
    let split = |first: &Regex, rest: &Regex, least| {
        (least..=word.len()).any(|at| matches(first, &word[..at]) && matches(rest, &word[at..]))
    };
    match regex {
        Regex::Letter(symbols) => word.len() == 1 && symbols.contains(&word[0]),
        Regex::Sequence(parts) if parts.is_empty() => word.is_empty(),
        Regex::Sequence(parts) => split(&parts[0], &Regex::Sequence(parts[1..].to_vec()), 0),
        Regex::Choice(parts) => parts.iter().any(|part| matches(part, word)),
        Regex::Repeat(_, 0, most) if word.is_empty() || *most == Some(0) => word.is_empty(),
        Regex::Repeat(part, least, most) => {
            let rest = Regex::Repeat(part.clone(), least.saturating_sub(1), most.map(|most| most - 1));
            split(part, &rest, usize::from(*least == 0))
        }
    }
}

#[test]
fn operations_agree_with_matching_and_give_canonical_automata() {
    let (rng, words) = (&mut Rng::with_seed(1), Dfa::all(3).first_words(121).unwrap());
    let dfa = |regex: &Regex| Nfa::of(regex).unwrap().determinised().unwrap();
    for _ in 0..300 {
        let (left, right) = (regex(rng, 3), regex(rng, 3));
        let (a, b) = (dfa(&left), dfa(&right));
        let (both, either, only) = (a.and(&b).unwrap(), a.or(&b).unwrap(), a.minus(&b).unwrap());
        for word in &words {
            let (x, y) = (matches(&left, word), matches(&right, word));
            assert_eq!([&a, &both, &either, &only].map(|it| it.contains(word)), [x, x && y, x || y, x && !y]);
        }
        assert_eq!(both.or(&only).unwrap(), a);
        assert_eq!(a.reversed().unwrap().reversed().unwrap(), a);
        assert_eq!(dfa(&a.to_regex().unwrap()), a);
        assert_eq!(both.word_outside(&b).unwrap(), None);
        let first = a.first_words(500).unwrap();
        assert!(first.is_sorted_by_key(Vec::len) && first.iter().all(|word| a.contains(word)));
        assert_eq!(a.shortest().map(|word| word.len()), first.first().map(Vec::len));
        assert_eq!(a.count().filter(|count| *count < 500u32.into()), (first.len() < 500).then(|| first.len().into()));
    }
}
