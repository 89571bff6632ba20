//! Compares the agent, on random domains, with a planner that copies its state at every task,
//! never prunes, and compares ranks only once it has a whole plan.

use crate::counting::allocations;
use crate::seeded;
use proptest::prelude::*;
use skitter_htn::{Agent, Definition, Domain, Event, Fact, Kind, Outcome, Status, Task, json};
use std::sync::Arc;

const FACTS: usize = 3;
type State = [i64; FACTS];

/// A fact is below a number, or is not.
#[derive(Clone, Copy, Debug)]
struct Test(usize, i64, bool);

/// A number is added to a fact, or assigned.
#[derive(Clone, Copy, Debug)]
struct Change(usize, i64, bool);

#[derive(Clone, Debug)]
enum Body {
    /// Permanent, plan-only and ordinary effects.
    Action([Option<Change>; 3]),
    Select(Vec<Node>),
    /// `None` is a pause.
    Sequence(Vec<Option<Node>>),
}

#[derive(Clone, Debug)]
struct Node {
    name: u32,
    before: Option<Test>,
    during: Option<Test>,
    body: Body,
}

fn holds(test: Option<Test>, state: &State) -> bool {
    test.is_none_or(|Test(fact, number, is_below)| (state[fact] < number) == is_below)
}

fn apply(change: Option<Change>, state: &mut State) {
    if let Some(Change(fact, number, adds)) = change {
        state[fact] = number + if adds { state[fact] } else { 0 };
    }
}

fn effects(node: &Node) -> [Option<Change>; 3] {
    if let Body::Action(effects) = node.body { effects } else { [None; 3] }
}

/// A task, or a pause, with the executing conditions of the tasks that it is within.
type Item<'a> = (Option<&'a Node>, Vec<Option<Test>>);

#[derive(Clone, Default)]
struct Draft<'a> {
    state: State,
    steps: Vec<Item<'a>>,
    rank: Vec<usize>,
    /// Once there has been a pause, all that follows it.
    rest: Option<Vec<Item<'a>>>,
}

fn decompose<'a>(item: Item<'a>, mut draft: Draft<'a>) -> Option<Draft<'a>> {
    if let Some(rest) = &mut draft.rest {
        rest.push(item);
        return Some(draft);
    }
    let (Some(node), mut guards) = item else {
        draft.rest = (!draft.steps.is_empty()).then(Vec::new);
        return Some(draft);
    };
    if !holds(node.before, &draft.state) || !holds(node.during, &draft.state) {
        return None;
    }
    guards.push(node.during);
    match &node.body {
        Body::Action(effects) => {
            effects.iter().for_each(|change| apply(*change, &mut draft.state));
            draft.steps.push((Some(node), guards));
            Some(draft)
        }
        Body::Select(nodes) => nodes.iter().enumerate().find_map(|(choice, node)| {
            let mut copy = draft.clone();
            copy.rank.push(choice);
            decompose((Some(node), guards.clone()), copy)
        }),
        Body::Sequence(nodes) => {
            nodes.iter().try_fold(draft, |it, node| decompose((node.as_ref(), guards.clone()), it))
        }
    }
}

struct Naive<'a> {
    root: &'a Node,
    state: State,
    plan: Option<Draft<'a>>,
    is_running: bool,
    stops: usize,
    is_changed: bool,
}

impl<'a> Naive<'a> {
    fn change(&mut self, change: Option<Change>) {
        let before = self.state;
        apply(change, &mut self.state);
        self.is_changed |= before != self.state;
    }

    fn drop_plan(&mut self) {
        self.stops += usize::from(std::mem::take(&mut self.is_running));
        self.plan = None;
    }

    fn adopt(&mut self, draft: Draft<'a>) {
        draft.steps.iter().for_each(|step| self.change(effects(step.0.unwrap())[0]));
        self.plan = Some(draft);
    }

    fn replan(&mut self) {
        let blank = Draft { state: self.state, ..Draft::default() };
        let draft =
            decompose((Some(self.root), Vec::new()), blank).filter(|it| !it.steps.is_empty());
        let is_due = std::mem::take(&mut self.is_changed);
        if let Some(draft) = draft
            && self.plan.as_ref().is_none_or(|plan| is_due && draft.rank < plan.rank)
        {
            self.drop_plan();
            self.adopt(draft);
        }
    }

    /// The action that can be updated now, after planning the rest if that is due.
    fn next_action(&mut self) -> Option<&'a Node> {
        let Draft { steps, rank, rest, .. } = self.plan.clone()?;
        let hold = |guards: &[_], state| guards.iter().all(|guard| holds(*guard, state));
        if steps.is_empty() {
            let rest = rest.filter(|rest| rest.iter().all(|it| hold(&it.1, &self.state)))?;
            let blank = Draft { state: self.state, ..Draft::default() };
            let draft = rest.into_iter().try_fold(blank, |draft, item| decompose(item, draft))?;
            self.adopt(Draft { rank, ..draft });
        }
        let (node, guards) = self.plan.as_ref()?.steps.first()?;
        let can_run = self.is_running || holds(node.unwrap().before, &self.state);
        node.filter(|_| can_run && guards.iter().all(|guard| holds(*guard, &self.state)))
    }

    fn tick(&mut self, status: Status) -> Option<u32> {
        let node = (0..2).find_map(|_| {
            self.replan();
            self.next_action().or_else(|| {
                self.drop_plan();
                None
            })
        })?;
        self.is_running = status == Status::Running;
        let plan = self.plan.as_mut()?;
        if status == Status::Success {
            plan.steps.remove(0);
            if plan.steps.is_empty() && plan.rest.as_ref().is_none_or(Vec::is_empty) {
                self.drop_plan();
            }
            self.change(effects(node)[2]);
        } else if status == Status::Failure {
            self.drop_plan();
        }
        Some(node.name)
    }
}

fn task(node: &Node) -> Task {
    let test = |Test(fact, number, is)| format!("f{fact} {} {number}", if is { "<" } else { ">=" });
    let change = |Change(fact, by, adds)| format!("f{fact} {} {by}", if adds { "+=" } else { "=" });
    let or_pause = |node: &Option<Node>| node.as_ref().map_or(Task::new(Kind::Pause), task);
    let mut task = Task::new(match &node.body {
        Body::Action(_) => Kind::Action(node.name.to_string(), Vec::new()),
        Body::Select(nodes) => Kind::Select(nodes.iter().map(task).collect()),
        Body::Sequence(nodes) => Kind::Sequence(nodes.iter().map(or_pause).collect()),
    });
    task.conditions.extend(node.before.map(test));
    task.executing_conditions.extend(node.during.map(test));
    [task.permanent_effects, task.plan_effects, task.effects] =
        effects(node).map(|it| it.map(change).into_iter().collect());
    task
}

fn changes() -> impl Strategy<Value = Change> {
    (0..FACTS, -1..3_i64, any::<bool>()).prop_map(|(fact, number, adds)| Change(fact, number, adds))
}

fn nodes() -> impl Strategy<Value = Node> {
    use prop::collection::vec;
    use prop::option::weighted;
    fn dress(body: impl Strategy<Value = Body>) -> impl Strategy<Value = Node> {
        let test = || (0..FACTS, 0..3_i64, any::<bool>()).prop_map(|it| Test(it.0, it.1, it.2));
        (any::<u32>(), weighted(0.4, test()), weighted(0.15, test()), body)
            .prop_map(|(name, before, during, body)| Node { name, before, during, body })
    }
    let action = dress([0.15, 0.3, 0.5].map(|it| weighted(it, changes())).prop_map(Body::Action));
    let tree = action.prop_recursive(4, 60, 3, |inner| {
        dress(prop_oneof![
            vec(inner.clone(), 1..5).prop_map(Body::Select),
            vec(weighted(0.85, inner), 1..5).prop_map(Body::Sequence),
        ])
    });
    let root = |body| Node { name: 0, before: None, during: None, body };
    vec(tree, 2..5).prop_map(Body::Select).prop_map(root)
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn the_agent_does_what_the_naive_planner_does(
        root in nodes(),
        ticks in prop::collection::vec((prop::option::of(changes()), 0..10_usize), 40),
    ) {
        let mut definition = Definition::default();
        definition.facts = (0..FACTS).map(|it| Fact::new(format!("f{it}"), 0)).collect();
        definition.root = task(&root);
        prop_assert_eq!(&json::read(json::write(&definition).as_bytes()).unwrap(), &definition);
        let domain = Arc::new(Domain::new(&definition).unwrap());
        let facts: Vec<_> = domain.facts().map(|(fact, _)| fact).collect();
        let mut agent = Agent::new(domain, 1);
        let state = State::default();
        let mut naive =
            Naive { root: &root, state, plan: None, is_running: false, stops: 0, is_changed: true };
        let mut stops = 0;
        for (change, luck) in ticks {
            naive.change(change);
            if let Some(Change(fact, ..)) = change {
                agent.set_fact(facts[fact], naive.state[fact]).unwrap();
            }
            let status = [Status::Running, Status::Success, Status::Failure][luck / 3 % 2 + luck / 9];
            let (before, mut updated) = (allocations(), None);
            agent.tick(0.1);
            while let Some(event) = agent.poll() {
                stops += usize::from(event == Event::TaskEnded(Outcome::Stopped));
                if event == Event::Update {
                    let name: u32 = agent.task().unwrap().0.name().parse().unwrap();
                    prop_assert_eq!(updated.replace(name), None);
                    agent.report(status);
                }
            }
            prop_assert_eq!(allocations(), before);
            prop_assert_eq!((updated, stops), (naive.tick(status), naive.stops));
            let steps = naive.plan.iter().flat_map(|plan| &plan.steps);
            let names: Vec<_> = steps.map(|step| step.0.unwrap().name.to_string()).collect();
            prop_assert_eq!(agent.plan().map(|task| task.name()).collect::<Vec<_>>(), names);
            for (fact, value) in facts.iter().zip(naive.state) {
                prop_assert_eq!(agent.fact(*fact), &value.into());
            }
        }
    }
}
