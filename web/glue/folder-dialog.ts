// Asks which of a folder's shaders to open.

function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Node[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** A pipeline's file names, and beside them the first one's folder. */
function row(pipeline: string, index: number): HTMLButtonElement {
  const paths = pipeline.split("\n").map((path) => path.split("/"));
  const names = paths.map((parts) => parts.at(-1)).join(" + ");
  const folder = paths[0]?.slice(0, -1).join("/") ?? "";
  return create(
    "button",
    { value: String(index), title: pipeline },
    create("span", { textContent: names }),
    create("small", { textContent: folder }),
  );
}

/** Each pipeline is its files' paths, one a line. Gives an index, unless the user cancels. */
export function pickShader(pipelines: string[]): Promise<number | undefined> {
  const question = "Which shader do you want to open?";
  const rows = pipelines.map(row);
  const count = create("small", { role: "status" });
  const filter = create("input", { type: "text", placeholder: "Filter", ariaLabel: "Filter" });
  const shown = () => rows.filter((button) => !button.hidden);
  const applyFilter = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const button of rows) {
      button.hidden = !words.every((word) => button.title.toLowerCase().includes(word));
    }
    count.textContent = `${shown().length} of ${rows.length}. Each opens with its headers.`;
  };
  filter.oninput = applyFilter;
  applyFilter();

  // A button in such a form closes the dialog, with its value as the answer.
  const list = create("form", { method: "dialog", className: "shaders" }, ...rows);
  const cancel = create("button", { type: "button", textContent: "Cancel" });
  const dialog = create(
    "dialog",
    { className: "folder", ariaLabel: question },
    create("h2", { textContent: question }),
    filter,
    list,
    create("div", { className: "line" }, count, cancel),
  );
  cancel.onclick = () => dialog.close();
  dialog.onkeydown = (event) => {
    const stops: HTMLElement[] = [filter, ...shown()];
    const place = stops.indexOf(event.target as HTMLElement);
    if (event.key === "ArrowDown") stops[place + 1]?.focus();
    else if (event.key === "ArrowUp") stops[place - 1]?.focus();
    else if (event.key === "Enter" && event.target === filter) stops[1]?.click();
    else return;
    event.preventDefault();
  };

  // The question about an earlier folder gives way.
  document.querySelector<HTMLDialogElement>("dialog.folder")?.close();
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((answer) => {
    dialog.onclose = () => {
      dialog.remove();
      answer(dialog.returnValue === "" ? undefined : Number(dialog.returnValue));
    };
  });
}
