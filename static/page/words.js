// The words that search sees, in lower case. Our own labels, which carry `data-ui`, are not among them.
// Counting reads HTML that is still text, and visiting reads elements. Both join across the same inline tags.

const INLINE_TAGS = ["span", "b", "code", "small", "strong", "em", "s", "a"];
const LABEL_OR_INLINE_TAG = new RegExp(`<[^>]* data-ui>[^<]*|</?(?:${INLINE_TAGS.join("|")})(?: [^>]*)?>`, "g");
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&#34;": '"', "&quot;": '"', "&#39;": "'" };

function wordsOfHtml(html) {
  return html
    .replace(LABEL_OR_INLINE_TAG, "")
    .replace(/<[^>]*>/g, "\n")
    .replace(/&(?:amp|lt|gt|quot|#3[49]);/g, (entity) => ENTITIES[entity])
    .toLowerCase();
}

function wordsOfCard(html) {
  const [first, raw = ""] = html.split('<div class="tr-view tr-raw">').map(wordsOfHtml);
  return { first, raw };
}

// `starts` pairs each text node with the offset of its words.
function wordsOfElement(element) {
  const starts = [];
  let words = "";
  const read = (node) => {
    if (node.nodeType === Node.TEXT_NODE) {
      starts.push([words.length, node]);
      words += node.data.toLowerCase();
    } else if (node.nodeType === Node.ELEMENT_NODE && !node.hasAttribute("data-ui")) {
      const gap = INLINE_TAGS.includes(node.localName) ? "" : "\n";
      words += gap;
      node.childNodes.forEach(read);
      words += gap;
    }
  };
  read(element);
  return { words, starts };
}

function offsetsOf(query, words) {
  const offsets = [];
  for (let at = words.indexOf(query); at >= 0; at = words.indexOf(query, at + query.length)) offsets.push(at);
  return offsets;
}

// The ranges of the matches from number `first` up to `end`. A match may run across the spans that colour a line.
function rangesIn(element, query, first, end) {
  const { words, starts } = wordsOfElement(element);
  const point = (offset, character) => {
    const [start, node] = starts.findLast(([at]) => at <= character);
    return [node, Math.min(offset - start, node.length)];
  };
  return offsetsOf(query, words).slice(first, end).map((at) => {
    const range = new Range();
    range.setStart(...point(at, at));
    range.setEnd(...point(at + query.length, at + query.length - 1));
    return range;
  });
}
