"""The names in Vue and Svelte components mean what their compilers take them to mean."""

import random
from pathlib import Path

import pytest

from tests.extractor.support import census_of, fixture_files, imports_of, targets, uses_of, write
from thrice.extractor.languages.javascript.nuxt import component_name


def lines_using(repo: Path, name: str, source: str, symbol: str = "f") -> list[int]:
    assert census_of(write(repo, {name: source})) == {name: "parsed"}
    uses = uses_of(repo, {}, f"{name}:{symbol}")
    return [int(use.split()[0].rpartition(":")[2]) for use in uses]


@pytest.mark.parametrize(
    ("template", "lines"),
    [
        ("é日本 f {{ 1 < 2 &&\nf }}", [3]),
        ('<a title="f" :b="x > 1 &amp;&amp; f"\n@c="f(); x++"\nv-if=\'f\'/>', [2, 3, 4]),
        ('<a @b="function () { f }"\n:[f]="1"\n:f\nref="f"/>', [2, 3, 4, 5]),
        ('<a :key="f"\nv-for="f in\nf">{{ f }}</a>\n{{ f }}', [4, 5]),
        ('<a v-for="({ a, b }, k, f) of x"><a></a>{{ f }}</a>', []),
        ('<input v-for="f in x">\n{{ f }}', [3]),
        ('<ul><li v-for="f in x">{{ f }}</ul>\n{{ f }}', [3]),
        ('<X #a="{ f }"\n:b="f">\n{{ f }}</X>\n{{ f }}', [3, 5]),
        ("<!-- {{ f }} --><p v-pre><b>{{ f }}</b></p>\n{{ f // note\n}}", [3]),
        ("<template v-if='x'></template>\n{{ f }}", [3]),
    ],
)
@pytest.mark.parametrize("attributes", ["setup", 'setup lang="ts"'])
def test_vue_templates(tmp_path: Path, attributes: str, template: str, lines: list[int]) -> None:
    source = f"<script {attributes}>let f</script>\n<template>{template}</template>"
    assert lines_using(tmp_path, "A.vue", source + "<docs>{{ f }}</docs>") == lines


@pytest.mark.parametrize(
    "options",
    [
        "props: ['f']",
        "inject: { f: {} }",
        "data() { return { f: 1 } }",
        "setup() { return { f: 1 } }",
        "computed: { f: { get() {} } }",
        "computed: { ...mapState(store, ['f']) }",
        "methods: { f: function () {} }",
    ],
)
def test_options_give_members(tmp_path: Path, options: str) -> None:
    source = f"""<template>{{{{ f }}}}</template><script>
    const f = 1
    export default defineComponent({{ {options},
      created() {{ x(() => this.f) }},
      watch: {{ a: {{ handler: function () {{ this.f }} }} }},
      updated() {{ f; x(function () {{ this.f }}) }},
    }})</script>"""
    assert lines_using(tmp_path, "A.vue", source, "default.f") == [1, 4, 5]


def test_only_setup_shows_its_names_to_the_template(tmp_path: Path) -> None:
    source = "<template>{{ f }}</template><script>const f = 1; export default {}</script>"
    assert lines_using(tmp_path, "A.vue", source) == []


def test_tags_lead_to_registered_components(tmp_path: Path) -> None:
    files = dict.fromkeys(("B.vue", "C.vue", "D.vue", "E.vue"), "<template/>") | {
        "main.js": "import D from './D'; app.component('the-d', D)",
        "A.vue": """<template><b-b/>
        <Lazy/>
        <TheD/>
        <E/>
        <A/></template><script>import B from './B.vue'; import E from './E.vue'
        export default { components: { BB: B, lazy: () => import('./C.vue') } }</script>""",
    }
    expected = ["1 B.vue:default", "2 C.vue:default", "3 D.vue:default", "5 A.vue:default"]
    assert targets(tmp_path, files, "A.vue") == expected


@pytest.mark.parametrize(
    ("template", "lines"),
    [
        ("é日本 f {'}' + `}${\nf}` || /[}']/}", [3]),
        ('<a b="f"\nc="x {f}"\n{f}\n{...f}\non:d={() => 1 > f}/>', [3, 4, 5, 6]),
        ("<a use:f\nin:f|local\nbind:f\nclass:f={x}/>", [2, 3, 4]),
        ("{#each f as f (f)}\n{f}{:else}\n{f}{/each}", [2, 4]),
        ("{#each x as { a = g(), b }, f}{f}{/each}{#each x, f}{f}{/each}\n{f}", [3]),
        ("{#await f then f}\n{f}{:catch e}\n{f}{/await}{#await x}{:then f}\n{f}{/await}", [2, 4]),
        ("{#if x}{@const f = 1}{f}{:else if\nf}{/if}", [3]),
        ("{#snippet s(f)}{f}{/snippet}\n{@html f}", [3]),
        ("<X let:a={{ f }}>{f}</X><X let:f>{f}</X>\n{f}", [3]),
        ("<!-- {f} --><style>a { f }</style>{'$f'}{x.$f}\n{$f.set}", [3]),
    ],
)
def test_svelte_templates(tmp_path: Path, template: str, lines: list[int]) -> None:
    assert lines_using(tmp_path, "A.svelte", f"<script>let f</script>\n{template}") == lines


@pytest.mark.parametrize(
    ("config", "text", "specifier"),
    [
        ("vite.config.ts", "alias: { '@': fileURLToPath(new URL('./src', u)) }", "@/lib/B.vue"),
        ("vite.config.js", "alias: { a: 'b', '~': resolve(__dirname, 'src', 'lib') }", "~/B.vue"),
        ("vite.config.js", "alias: [{ find: '@', replacement: '/src' }]", "@/lib/B.vue"),
        ("vue.config.js", "", "@/lib/B"),
        ("nuxt.config.ts", "srcDir: 'src/'", "~/lib/B.vue"),
        ("nuxt.config.ts", "/* srcDir: 'src/' */", "~/src/lib/B.vue"),
        ("svelte.config.js", "", "$lib/B.vue"),
    ],
)
def test_aliases(tmp_path: Path, config: str, text: str, specifier: str) -> None:
    source = f"import '{specifier}'"
    files = {f"web/{config}": f"x({{ {text} }})", "web/src/lib/B.vue": "", "web/a.js": source}
    assert imports_of(tmp_path, files, "web/a.js") == {specifier: "web/src/lib/B.vue"}
    assert "web/src/lib/B.vue" not in imports_of(tmp_path, {"b.js": source}, "b.js").values()


def test_nuxt_imports_unasked(tmp_path: Path) -> None:
    files = {
        "nuxt.config.ts": "x({ imports: { dirs: ['stores'] } })",
        "app/components/user/Card.vue": "",
        "app/composables/index.ts": "export * from './deep/a'",
        "app/composables/deep/a.ts": "export function useA() {}",
        "app/composables/deep/b.ts": "export function useB() {}",
        "app/stores/c.ts": "export function useC() {}",
        "app/utils/to-text.ts": "export default () => 1",
        "app/app.vue": "<script setup>useA(); useB()\nuseC()</script>\n"
        "<template><lazy-user-card/>\n{{ toText() }}</template>",
        "server/a.ts": "useA()",
    }
    assert targets(tmp_path, files, "app/app.vue") == [
        "1 app/composables/deep/a.ts:useA",
        "2 app/stores/c.ts:useC",
        "3 app/components/user/Card.vue:default",
        "4 app/utils/to-text.ts:default",
    ]
    assert targets(tmp_path, files, "server/a.ts") == []


def test_nuxt_names_components_by_their_paths() -> None:
    paths = (
        "a/b/Card.vue",
        "user/UserCard.client.vue",
        "user/edit/UserEditForm.vue",
        "x/index.vue",
    )
    names = [component_name(path, is_prefixed=True) for path in paths]
    assert names == ["ABCard", "UserCard", "UserEditForm", "X"]


@pytest.mark.parametrize("language", ["vue", "svelte"])
def test_damaged_and_deep_components(tmp_path: Path, language: str) -> None:
    chance = random.Random(0)
    sources = [it for name, it in fixture_files(language).items() if name.endswith(language)]
    files = {f"deep.{language}": b"<template>" + b'<a v-for="a in a">{#if a}\n' * 3000}
    for number, source in enumerate(sources * 40):
        start = chance.randrange(len(source))
        files[f"{number}.{language}"] = source[:start] + source[start + chance.randrange(20) :]
    assert set(census_of(write(tmp_path, files)).values()) == {"parsed", "syntax_error", "too_deep"}
