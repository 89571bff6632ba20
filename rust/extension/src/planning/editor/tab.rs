//! The debugger's Planning tab: agents, the chosen one's branches, and its facts.

use crate::planning::remote::Report;
use godot::classes::control::SizeFlags;
use godot::classes::text_server::AutowrapMode;
use godot::classes::{
    Control, EditorInterface, HSplitContainer, ItemList, Label, LineEdit, Tree, TreeItem,
    VBoxContainer,
};
use godot::prelude::*;

/// Questions to pass over while one is unanswered, so that they do not pile up in a busy game.
const PATIENCE: u32 = 20;

#[derive(GodotClass)]
#[class(no_init, tool, internal, base = HSplitContainer)]
pub struct SkitterPlanningTab {
    filter: Gd<LineEdit>,
    agents: Gd<ItemList>,
    summary: Gd<Label>,
    branches: Gd<Tree>,
    facts: Gd<Tree>,
    shown: Report,
    wait: u32,
    base: Base<HSplitContainer>,
}

impl SkitterPlanningTab {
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
        let branches = table("Branches", &[("Task", 3), ("Verdict", 1), ("Reason", 6)]);
        let facts = table("Facts", &[("Fact", 3), ("Value", 2)]);

        let mut right = HSplitContainer::new_alloc();
        right.add_child(&column(&[summary.clone().upcast(), branches.clone().upcast()], 3.0));
        right.add_child(&column(&[facts.clone().upcast()], 1.1));
        let left = column(&[filter.clone().upcast(), agents.clone().upcast()], 1.0);
        let mut tab = Gd::from_init_fn(|base| {
            let shown = Report::default();
            Self { filter, agents, summary, branches, facts, shown, wait: 0, base }
        });
        tab.set_name("Planning");
        tab.add_child(&left);
        tab.add_child(&column_of(right, 5.0));
        tab
    }

    /// What to ask the game now, if anything. What was last shown stays after the game ends.
    pub fn question(&mut self, is_running: bool) -> Option<VarArray> {
        self.wait = if is_running { self.wait.saturating_sub(1) } else { 0 };
        (is_running && self.wait == 0 && self.base().is_visible_in_tree()).then(|| {
            self.wait = PATIENCE;
            varray![self.selected().unwrap_or(self.shown.chosen), &self.filter.get_text()]
        })
    }

    pub fn show_report(&mut self, report: Report) {
        self.wait = 0;
        let chosen = self.selected().filter(|id| report.ids.contains(*id)).unwrap_or(report.chosen);
        if (&report.ids, &report.paths) != (&self.shown.ids, &self.shown.paths) {
            self.agents.clear();
            report.paths.as_slice().iter().for_each(|path| self.add_agent(path));
        }
        if let Some(place) = report.ids.as_slice().iter().position(|id| *id == chosen) {
            self.agents.select(place as i32);
        }
        let none = GString::from("There is no HTNAgent in the running scene.");
        self.summary.set_text(if report.chosen == 0 { &none } else { &report.summary });
        if report.facts != self.shown.facts {
            let rows = report.facts.as_slice().chunks_exact(2).map(|cells| (0, cells));
            fill(&mut self.facts, rows);
        }
        if report.branches != self.shown.branches {
            let rows = report.branches.as_slice().chunks_exact(4);
            let rows = rows.map(|cells| (cells[0].to_int() as usize, &cells[1..]));
            fill(&mut self.branches, rows).into_iter().for_each(|item| self.colour(item));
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
        let place = self.agents.add_item(&text[start..]);
        self.agents.set_item_tooltip(place, path);
    }

    fn colour(&self, mut item: Gd<TreeItem>) {
        let name = match item.get_text(1).to_string().as_str() {
            "running" | "chosen" => "success_color",
            "rejected" => "error_color",
            "undone" => "warning_color",
            _ => "font_disabled_color",
        };
        let Some(theme) = EditorInterface::singleton().get_editor_theme() else { return };
        item.set_custom_color(1, theme.get_color(name, "Editor"));
    }
}

fn table(name: &str, columns: &[(&str, i32)]) -> Gd<Tree> {
    let mut tree = Tree::new_alloc();
    tree.set_name(name);
    tree.set_hide_root(true);
    tree.set_v_size_flags(SizeFlags::EXPAND_FILL);
    tree.set_column_titles_visible(true);
    tree.set_columns(columns.len() as i32);
    for (column, (title, share)) in (0..).zip(columns) {
        tree.set_column_title(column, *title);
        tree.set_column_title_alignment(column, godot::global::HorizontalAlignment::LEFT);
        tree.set_column_expand_ratio(column, *share);
        tree.set_column_clip_content(column, true);
    }
    tree
}

fn column(controls: &[Gd<Control>], share: f32) -> Gd<Control> {
    let mut column = VBoxContainer::new_alloc();
    controls.iter().for_each(|control| column.add_child(control));
    column_of(column, share)
}

fn column_of(control: Gd<impl Inherits<Control>>, share: f32) -> Gd<Control> {
    let mut control = control.upcast::<Control>();
    control.set_h_size_flags(SizeFlags::EXPAND_FILL);
    control.set_stretch_ratio(share);
    control
}

/// Shows rows of a depth and cells. Items are reused, so that folding and scrolling are kept.
fn fill<'a>(
    tree: &mut Gd<Tree>,
    rows: impl Iterator<Item = (usize, &'a [GString])>,
) -> Vec<Gd<TreeItem>> {
    /// Frees a parent's children from `used` on.
    fn close((parent, used): (Gd<TreeItem>, i32)) {
        (used..parent.get_child_count())
            .rev()
            .flat_map(|it| parent.get_child(it))
            .for_each(Gd::free);
    }
    let root = tree.get_root().or_else(|| tree.create_item());
    let mut parents: Vec<_> = root.into_iter().map(|root| (root, 0)).collect();
    let mut items = Vec::new();
    for (depth, cells) in rows {
        parents.drain(parents.len().min(depth.saturating_add(1))..).rev().for_each(close);
        let Some((parent, used)) = parents.last_mut() else { break };
        let is_there = *used < parent.get_child_count();
        let item = if is_there { parent.get_child(*used) } else { parent.create_child() };
        let Some(mut item) = item else { break };
        *used += 1;
        (0..).zip(cells).for_each(|(column, text)| item.set_text(column, text));
        parents.push((item.clone(), 0));
        items.push(item);
    }
    parents.into_iter().rev().for_each(close);
    items
}
