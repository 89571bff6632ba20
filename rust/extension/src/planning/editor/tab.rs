//! The debugger's Planning tab: agents, the chosen one's branches, and its facts.

use crate::planning::remote::{CELLS_PER_BRANCH, CELLS_PER_FACT, DebugReport};
use godot::classes::control::SizeFlags;
use godot::classes::text_server::AutowrapMode;
use godot::classes::{
    Control, EditorInterface, HSplitContainer, ItemList, Label, LineEdit, Tree, TreeItem,
    VBoxContainer,
};
use godot::prelude::*;

/// Polls to skip while a question is unanswered, so that questions do not pile up in a busy game.
const POLLS_BEFORE_RETRY: u32 = 20;

/// A column of a table.
struct TableColumn {
    title: &'static str,
    /// Its width, against those of the others.
    ratio: i32,
}

const BRANCH_COLUMNS: [TableColumn; 3] = [
    TableColumn { title: "Task", ratio: 3 },
    TableColumn { title: "Verdict", ratio: 1 },
    TableColumn { title: "Reason", ratio: 6 },
];
const VERDICT_COLUMN: i32 = 1;
const FACT_COLUMNS: [TableColumn; 2] =
    [TableColumn { title: "Fact", ratio: 3 }, TableColumn { title: "Value", ratio: 2 }];

/// The stretch ratios of the tab's panes.
struct PaneRatios {
    /// The list of agents, against `details`.
    agents: f32,
    /// The branches and the facts together.
    details: f32,
    /// The branches, against `facts`.
    branches: f32,
    /// The facts, against `branches`.
    facts: f32,
}

const PANES: PaneRatios = PaneRatios { agents: 1.0, details: 5.0, branches: 3.0, facts: 1.1 };

#[derive(GodotClass)]
#[class(no_init, tool, internal, base = HSplitContainer)]
pub struct SkitterPlanningTab {
    filter: Gd<LineEdit>,
    agents: Gd<ItemList>,
    summary: Gd<Label>,
    branches: Gd<Tree>,
    facts: Gd<Tree>,
    shown: DebugReport,
    polls_to_skip: u32,
    base: Base<HSplitContainer>,
}

impl SkitterPlanningTab {
    /// An empty tab.
    pub fn create() -> Gd<Self> {
        let mut filter = LineEdit::new_alloc();
        filter.set_placeholder("Filter Agents");
        filter.set_clear_button_enabled(true);
        let mut agents = ItemList::new_alloc();
        agents.set_name("Agents");
        agents.set_v_size_flags(SizeFlags::EXPAND_FILL);
        let mut summary = Label::new_alloc();
        summary.set_name("Summary");
        summary.set_text("Run a scene that has an HTNAgent.");
        summary.set_autowrap_mode(AutowrapMode::WORD_SMART);
        let branches = table("Branches", &BRANCH_COLUMNS);
        let facts = table("Facts", &FACT_COLUMNS);

        let mut right = HSplitContainer::new_alloc();
        right.add_child(&pane(
            &[summary.clone().upcast(), branches.clone().upcast()],
            PANES.branches,
        ));
        right.add_child(&pane(&[facts.clone().upcast()], PANES.facts));
        let left = pane(&[filter.clone().upcast(), agents.clone().upcast()], PANES.agents);
        let mut tab = Gd::from_init_fn(|base| {
            let shown = DebugReport::default();
            Self { filter, agents, summary, branches, facts, shown, polls_to_skip: 0, base }
        });
        tab.set_name("Planning");
        tab.add_child(&left);
        tab.add_child(&stretched(right, PANES.details));
        tab
    }

    /// What to ask the game now, if anything. What was last shown stays after the game ends.
    pub fn question(&mut self, is_running: bool) -> Option<VarArray> {
        self.polls_to_skip = if is_running { self.polls_to_skip.saturating_sub(1) } else { 0 };
        if !is_running || self.polls_to_skip > 0 || !self.base().is_visible_in_tree() {
            return None;
        }
        self.polls_to_skip = POLLS_BEFORE_RETRY;
        Some(varray![self.selected().unwrap_or(self.shown.chosen), &self.filter.get_text()])
    }

    /// Shows the game's answer. What has not changed is left alone.
    pub fn show_report(&mut self, report: DebugReport) {
        self.polls_to_skip = 0;
        let chosen = self.selected().filter(|id| report.ids.contains(*id)).unwrap_or(report.chosen);
        if report.ids != self.shown.ids || report.paths != self.shown.paths {
            self.agents.clear();
            for path in report.paths.as_slice() {
                self.add_agent(path);
            }
        }
        if let Some(index) = report.ids.as_slice().iter().position(|id| *id == chosen) {
            self.agents.select(index as i32);
        }
        let none = GString::from("There is no HTNAgent in the running scene.");
        self.summary.set_text(if report.chosen == 0 { &none } else { &report.summary });
        if report.facts != self.shown.facts {
            let rows = report.facts.as_slice().chunks_exact(CELLS_PER_FACT).map(|cells| (0, cells));
            fill(&mut self.facts, rows);
        }
        if report.branches != self.shown.branches {
            let rows = report.branches.as_slice().chunks_exact(CELLS_PER_BRANCH);
            let rows = rows.map(|cells| (cells[0].to_int() as usize, &cells[1..]));
            for item in fill(&mut self.branches, rows) {
                self.colour_verdict(item);
            }
        }
        self.shown = report;
    }

    fn selected(&mut self) -> Option<i64> {
        self.shown.ids.get(self.agents.get_selected_items().get(0)? as usize)
    }

    /// A path's end tells agents apart, and a narrow list would cut it off.
    fn add_agent(&mut self, path: &GString) {
        let text = path.to_string();
        let start = text.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at + 1);
        let index = self.agents.add_item(&text[start..]);
        self.agents.set_item_tooltip(index, path);
    }

    fn colour_verdict(&self, mut item: Gd<TreeItem>) {
        let name = match item.get_text(VERDICT_COLUMN).to_string().as_str() {
            "running" | "chosen" => "success_color",
            "rejected" => "error_color",
            "undone" => "warning_color",
            _ => "font_disabled_color",
        };
        let Some(theme) = EditorInterface::singleton().get_editor_theme() else { return };
        item.set_custom_color(VERDICT_COLUMN, theme.get_color(name, "Editor"));
    }
}

fn table(name: &str, columns: &[TableColumn]) -> Gd<Tree> {
    let mut tree = Tree::new_alloc();
    tree.set_name(name);
    tree.set_hide_root(true);
    tree.set_v_size_flags(SizeFlags::EXPAND_FILL);
    tree.set_column_titles_visible(true);
    tree.set_columns(columns.len() as i32);
    for (column, TableColumn { title, ratio }) in (0..).zip(columns) {
        tree.set_column_title(column, *title);
        tree.set_column_title_alignment(column, godot::global::HorizontalAlignment::LEFT);
        tree.set_column_expand_ratio(column, *ratio);
        tree.set_column_clip_content(column, true);
    }
    tree
}

fn pane(controls: &[Gd<Control>], ratio: f32) -> Gd<Control> {
    let mut column = VBoxContainer::new_alloc();
    for control in controls {
        column.add_child(control);
    }
    stretched(column, ratio)
}

fn stretched(control: Gd<impl Inherits<Control>>, ratio: f32) -> Gd<Control> {
    let mut control = control.upcast::<Control>();
    control.set_h_size_flags(SizeFlags::EXPAND_FILL);
    control.set_stretch_ratio(ratio);
    control
}

/// A tree item whose children are being filled in.
struct OpenItem {
    item: Gd<TreeItem>,
    /// How many of its children have been filled.
    used: i32,
}

impl OpenItem {
    /// Its next child, which is made if it has no more.
    fn next_child(&mut self) -> Option<Gd<TreeItem>> {
        let exists = self.used < self.item.get_child_count();
        let child = if exists { self.item.get_child(self.used) } else { self.item.create_child() }?;
        self.used += 1;
        Some(child)
    }

    /// Frees the children that are left over.
    fn close(self) {
        for index in (self.used..self.item.get_child_count()).rev() {
            if let Some(child) = self.item.get_child(index) {
                child.free();
            }
        }
    }
}

/// Shows rows of a depth and cells. Items are reused, so that folding and scrolling are kept.
fn fill<'a>(
    tree: &mut Gd<Tree>,
    rows: impl Iterator<Item = (usize, &'a [GString])>,
) -> Vec<Gd<TreeItem>> {
    let mut items = Vec::new();
    let Some(root) = tree.get_root().or_else(|| tree.create_item()) else { return items };
    let mut parents = vec![OpenItem { item: root, used: 0 }];
    for (depth, cells) in rows {
        let kept = parents.len().min(depth.saturating_add(1));
        for finished in parents.drain(kept..).rev() {
            finished.close();
        }
        let Some(mut item) = parents.last_mut().and_then(OpenItem::next_child) else { break };
        for (column, text) in (0..).zip(cells) {
            item.set_text(column, text);
        }
        parents.push(OpenItem { item: item.clone(), used: 0 });
        items.push(item);
    }
    for finished in parents.into_iter().rev() {
        finished.close();
    }
    items
}
