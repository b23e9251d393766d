// Shows reasons and fixes: ids with their names, and each command on a line of its own.

/** An id or a reference that stands as a word. One inside a tag's key or value is left as it is, so that the tag reads right. */
const ID_IN_TEXT = /((?<![\w:=/-])(?:\d{12}\/(?:[a-z0-9-]+\/)?)?(?:(?:vpc|tgw)-[0-9a-f]{8,17}|ou-[0-9a-z]+-[0-9a-z]+|(?<=\/)Z[0-9A-Z]+|\d{12})(?![\w=/-]))/;

/** @param {string} text @returns {Content[]} */
function withNames(text) {
  return text.split(ID_IN_TEXT).map((part, i, parts) => {
    if (i % 2 === 0) return part;
    const element = html("span", "id", part);
    const name = names.get(part.split("/").at(-1));
    const hasNameAlready = parts[i - 1].endsWith("(") || parts[i + 1].startsWith(` (${name}`);
    if (!name || hasNameAlready) return element;
    const named = html("span", "named", element);
    named.dataset.name = name;
    return named;
  });
}

/** @param {string} text @returns {Content[]} with what stands between backquotes as code */
const prose = text => text.split(/`([^`]+)`/).flatMap((part, i) => i % 2 === 1 ? [html("code", "id", part)] : withNames(part));

/** @param {Step[]} steps @returns {HTMLElement[]} */
function stepLines(steps) {
  return steps.flatMap(step => [
    ...(step.text ? [html("p", "", ...prose(step.text))] : []),
    ...(step.command ? [commandLine(step.command)] : []),
    ...(step.command?.startsWith("aws ") && byId("simulated") ? [html("p", "soft", "This acts on real AWS, and not on the simulation.")] : []),
  ]);
}

/** @param {string} command */
function commandLine(command) {
  // Each word is a box of its own, so that a line breaks between words and not at a hyphen.
  const code = html("code", "", ...command.split(/( )/).map(word => word === " " ? word : html("span", "", word)));
  const copy = button("copy", `copy:${command}`, () => copyText(code, copy), "Copy");
  copy.setAttribute("aria-label", `Copy ${command}`);
  return html("div", "command", copy, code);
}

/** @param {HTMLElement} code @param {HTMLElement} copy */
async function copyText(code, copy) {
  let copied = true;
  try {
    await navigator.clipboard.writeText(code.textContent);
  } catch {
    // A page served over plain HTTP has no clipboard API.
    getSelection().selectAllChildren(code);
    copied = document.execCommand("copy");
  }
  copy.textContent = copied ? "Copied" : "Ctrl+C";
  byId("announcer").textContent = copied ? "Copied" : "The command is selected. Press Control and C to copy it.";
  setTimeout(() => {
    copy.textContent = "Copy";
    byId("announcer").textContent = "";
  }, 2000);
}
