import pytest
from looking import long_session, row
from playwright.sync_api import expect
from support import call, prompt, result, use

# What shows at the moment of printing, which waits for nothing.
PRINTED = """selector => {
  dispatchEvent(new Event("beforeprint"));
  const isShown = (one) => !one.closest("details:not([open])") && getComputedStyle(one).display !== "none";
  const shown = [...document.querySelectorAll(selector)].filter(isShown);
  dispatchEvent(new Event("afterprint"));
  return shown.length;
}"""


@pytest.mark.parametrize("width", [1280, 375])
def test_paper_has_whole_prompts_sub_agents_and_every_open_card(open_page, exported, width):
    inner = [one | {"parent_tool_use_id": "agent"} for one in call("inner", "Bash", {"command": "ls"})]
    last = [prompt("A line.\n" * 40), use("agent", "Task", {"description": "Look"}), *inner, result("agent", "Seen.")]
    page = open_page(exported(*long_session(70), *last), width=width)
    expect(row(page, "inner")).to_have_count(1)
    assert page.evaluate(PRINTED, ".tr-prompt > .tr-rest, [data-call-id=inner], .tr-card") == 2
    expect(page.locator("#turns details[open]")).to_have_count(0)
    page.get_by_role("button", name="Expand all").click()
    page.wait_for_function(f"() => ({PRINTED})('.tr-card') === 352")
