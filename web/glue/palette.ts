// The command palette: a field that narrows a list. web/page/src/chrome/commands.rs has the list.

import { make } from "./elements.ts";

interface Command {
  group: string;
  title: string;
}

/** The indices of the commands that have all the words, those whose titles begin so first. */
function matching(commands: Command[], query: string): number[] {
  // People type "opt dce" for opt_dce, and "rx9070" for RX 9070.
  const plain = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const words = query.split(/\s+/).map(plain);
  const beginning: number[] = [];
  const others: number[] = [];
  for (const [index, { group, title }] of commands.entries()) {
    if (!words.every((word) => plain(group + title).includes(word))) continue;
    (plain(title).startsWith(plain(query)) ? beginning : others).push(index);
  }
  return [...beginning, ...others];
}

function option({ group, title }: Command, index: number): HTMLLIElement {
  const row = Object.assign(document.createElement("li"), { id: `command-${index}` });
  row.role = "option";
  row.append(title, make("small", "", group));
  return row;
}

export function open(json: string, choose: (index: number) => void): void {
  if (document.querySelector(".palette")) return;
  const commands = JSON.parse(json) as Command[];
  const rows = commands.map(option);

  const list = Object.assign(document.createElement("ul"), { id: "commands", role: "listbox" });
  list.ariaLabel = "Commands";
  const field = Object.assign(document.createElement("input"), { type: "text", role: "combobox" });
  field.ariaLabel = field.placeholder = "Find an action, pass, example or chip";
  field.ariaExpanded = "true";
  field.spellcheck = false;
  field.setAttribute("aria-controls", list.id);
  const dialog = make("dialog", "palette", field, list);
  dialog.ariaLabel = "Command palette";

  let listed: HTMLLIElement[] = [];
  let selected: HTMLLIElement | undefined;
  const select = (row: HTMLLIElement | undefined) => {
    if (selected) selected.ariaSelected = "false";
    selected = row;
    field.setAttribute("aria-activedescendant", row?.id ?? "");
    if (row) row.ariaSelected = "true";
    row?.scrollIntoView({ block: "nearest" });
  };
  const narrow = () => {
    listed = matching(commands, field.value).flatMap((index) => rows[index] ?? []);
    list.replaceChildren(...listed);
    select(listed[0]);
  };
  const run = (row: HTMLLIElement) => {
    // Closing gives the focus back, and the command may then move it.
    dialog.close();
    choose(rows.indexOf(row));
  };

  field.oninput = narrow;
  field.onkeydown = (event) => {
    if (!selected || event.isComposing) return;
    const position = listed.indexOf(selected);
    if (event.key === "ArrowDown") select(listed.at((position + 1) % listed.length));
    else if (event.key === "ArrowUp") select(listed.at(position - 1));
    else if (event.key === "Enter") run(selected);
    else return;
    event.preventDefault();
  };
  for (const row of rows) row.onclick = () => run(row);
  // A click on the backdrop has the dialog itself as its target.
  dialog.onclick = ({ target }) => {
    if (target === dialog) dialog.close();
  };
  dialog.onclose = () => dialog.remove();

  document.body.append(dialog);
  dialog.showModal();
  narrow();
}
