//! Systems that scale, in the languages of the peers. Each has a property that holds.

/// One problem, posed to `hscheck` and to NuSMV.
pub struct System {
    /// The model, in SMV.
    pub model: String,
    /// The property, in HS.
    pub formula: String,
    /// The same property for NuSMV: a counter and an invariant, to be appended to the model.
    pub observer: String,
}

fn each(count: usize, separator: &str, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect::<Vec<_>>().join(separator)
}

/// A ticket lock for `n` threads, one of which moves in each step. Fewer than `n` others get in while thread 0 waits.
/// The order of the queue makes about `8 n n!` states, which BDDs cannot compress.
pub fn ticket(n: usize) -> System {
    let last = n - 1;
    let threads = each(n, "", |i| format!("  t{i} : thread(mover = {i}, dispenser, display);\n"));
    let any = |event: &str| each(n, " | ", |i| format!("t{i}.{event}"));
    let (draws, enters, leaves) = (any("draws"), any("enters"), any("leaves"));
    let model = format!(
        "MODULE thread(moves, dispenser, display)
VAR
  place : {{outside, queueing, critical}};
  number : 0..{last};
DEFINE
  draws := moves & place = outside;
  enters := moves & place = queueing & number = display;
  leaves := moves & place = critical;
ASSIGN
  init(place) := outside;
  init(number) := 0;
  next(place) := draws ? queueing : enters ? critical : leaves ? outside : place;
  next(number) := draws ? dispenser : leaves ? 0 : number;

MODULE main
IVAR
  mover : 0..{last};
VAR
  dispenser : 0..{last};
  display : 0..{last};
  admitted : boolean;
{threads}ASSIGN
  init(dispenser) := 0;
  init(display) := 0;
  init(admitted) := FALSE;
  next(dispenser) := ({draws}) ? (dispenser + 1) mod {n} : dispenser;
  next(display) := ({leaves}) ? (display + 1) mod {n} : display;
  next(admitted) := {enters};
"
    );
    let observer = format!(
        "VAR seen : 0..{n};
ASSIGN
  init(seen) := 0;
  next(seen) := t0.place != queueing ? 0 : admitted & seen < {n} ? seen + 1 : seen;
INVARSPEC seen < {n}
"
    );
    System { model, formula: format!("everywhere(t0.place = queueing -> count(admitted) < {n})"), observer }
}

/// [`ticket`] in Promela, with the same states and steps, and [`ticket_invariant`] as an assertion.
/// Both read `admitted`, or the checkers would leave it out of the state.
/// Its verifier needs a search depth (`-m`) near the number of states.
pub fn ticket_in_promela(n: usize) -> String {
    let moves = each(n, "", |i| {
        format!(
            "  :: d_step {{
       admitted = false;
       if
       :: place[{i}] == outside -> place[{i}] = queueing; number[{i}] = dispenser; dispenser = (dispenser + 1) % {n}
       :: place[{i}] == queueing && number[{i}] == display -> place[{i}] = critical; admitted = true
       :: place[{i}] == critical -> place[{i}] = outside; number[{i}] = 0; display = (display + 1) % {n}
       :: else
       fi;
       assert((place[0] != critical || place[1] != critical) && (!admitted || place[0] != critical || number[0] == display))
     }}
"
        )
    });
    format!(
        "#define outside 0
#define queueing 1
#define critical 2

byte place[{n}], number[{n}], dispenser, display;
bool admitted;

active proctype lock() {{
  do
{moves}  od
}}
"
    )
}

/// What the Promela twin asserts, as an argument of `-f`.
pub fn ticket_invariant() -> &'static str {
    "invariant: !(t0.place = critical & t1.place = critical) & (admitted & t0.place = critical -> t0.number = display)"
}

/// Round robin among `n` clients, who ask at will and keep asking until they are served. Client 0 never waits `n`
/// steps. There are `n 2^n` states, and the BDDs are small.
pub fn arbiter(n: usize) -> System {
    let last = n - 1;
    // The offer starts at the favourite and passes on from each client that does not ask, once round the ring.
    let clients = each(n, "", |i| {
        let (first_lap, second_lap) = match i.checked_sub(1) {
            Some(before) => (format!("c{before}.passes_first"), format!("c{before}.passes_second")),
            None => ("FALSE".into(), format!("c{last}.passes_first")),
        };
        format!("  c{i} : client(favourite = {i} | {first_lap}, {second_lap});\n")
    });
    let successors = each(n, "", |i| format!("    c{i}.served : {};\n", (i + 1) % n));
    let model = format!(
        "MODULE client(offered_first, offered_second)
VAR
  asks : boolean;
DEFINE
  passes_first := offered_first & !asks;
  passes_second := offered_second & !asks;
  served := asks & (offered_first | offered_second);
  waits := asks & !served;
ASSIGN
  init(asks) := FALSE;
  next(asks) := waits ? TRUE : {{FALSE, TRUE}};

MODULE main
VAR
  favourite : 0..{last};
{clients}ASSIGN
  init(favourite) := 0;
  next(favourite) := case
{successors}    TRUE : favourite;
  esac;
"
    );
    let observer = format!(
        "VAR delay : 0..{n};
ASSIGN
  init(delay) := 0;
  next(delay) := c0.waits & delay < {n} ? delay + 1 : 0;
INVARSPEC delay < {n}
"
    );
    System { model, formula: format!("everywhere(all(c0.waits) -> len < {n})"), observer }
}
