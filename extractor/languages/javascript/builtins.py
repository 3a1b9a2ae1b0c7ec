"""The names that the language, its hosts and its test runners provide without an import."""

_LANGUAGE = """
AggregateError Array ArrayBuffer Atomics BigInt BigInt64Array BigUint64Array Boolean DataView Date
Error EvalError FinalizationRegistry Float32Array Float64Array Function Infinity Int16Array
Int32Array Int8Array Intl JSON Map Math NaN Number Object Promise Proxy RangeError ReferenceError
Reflect RegExp Set SharedArrayBuffer String Symbol SyntaxError TypeError URIError Uint16Array
Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet WebAssembly arguments decodeURI
decodeURIComponent encodeURI encodeURIComponent escape eval globalThis isFinite isNaN parseFloat
parseInt undefined unescape
"""
_TYPES = """
ArrayBufferLike ArrayBufferView ArrayLike AsyncDisposable AsyncGenerator AsyncIterable
AsyncIterableIterator AsyncIterator Awaited Capitalize ConstructorParameters Disposable Exclude
Extract Generator InstanceType Iterable IterableIterator Iterator IteratorResult JSX Lowercase
NoInfer NodeJS NonNullable Omit Parameters Partial Pick PromiseLike PropertyDescriptor PropertyKey
Readonly ReadonlyArray ReadonlyMap ReadonlySet Record RegExpExecArray RegExpMatchArray Required
ReturnType TemplateStringsArray ThisType Uncapitalize Uppercase bigint
"""
_HOSTS = """
AbortController AbortSignal Blob BodyInit Buffer BufferSource CanvasRenderingContext2D CloseEvent
CryptoKey CustomEvent DOMException DOMParser DOMRect Document DragEvent Element Event EventSource
EventTarget File FileReader FocusEvent FormData Headers HeadersInit Image IntersectionObserver
KeyboardEvent MessageChannel MessageEvent MouseEvent MutationObserver Node PointerEvent
ReadableStream Request RequestInfo RequestInit ResizeObserver Response ResponseInit Storage Text
TextDecoder TextEncoder TouchEvent TransformStream URL URLSearchParams WebSocket WheelEvent Window
Worker WritableStream XMLHttpRequest __dirname __filename alert atob btoa caches
cancelAnimationFrame clearImmediate clearInterval clearTimeout console crypto document exports fetch
getComputedStyle global history localStorage location module navigator performance process
queueMicrotask requestAnimationFrame require self sessionStorage setImmediate setInterval setTimeout
structuredClone window
"""
_TEST_RUNNERS = """
after afterAll afterEach before beforeAll beforeEach describe expect expectTypeOf it jasmine jest
test vi
"""
# What the compilers of Vue and Svelte provide.
_COMPILERS = """
$$props $$restProps $$slots $attrs $bindable $derived $effect $el $emit $host $inspect $nextTick
$options $parent $props $refs $root $slots $state defineEmits defineExpose defineModel defineOptions
defineProps defineSlots withDefaults
"""
_VUE_TAGS = """
Component KeepAlive RouterLink RouterView Suspense Teleport Transition TransitionGroup
"""
_NUXT = """
ClientOnly ComputedRef MaybeRef MaybeRefOrGetter NuxtLayout NuxtLink NuxtLoadingIndicator NuxtPage
Ref $fetch abortNavigation computed createError defineAppConfig defineAsyncComponent defineComponent
defineEventHandler defineNuxtConfig defineNuxtPlugin defineNuxtRouteMiddleware definePageMeta
getCurrentInstance getQuery getRouterParam h inject isRef markRaw navigateTo nextTick onActivated
onBeforeMount onBeforeUnmount onDeactivated onMounted onScopeDispose onUnmounted onUpdated provide
reactive readBody readonly ref shallowReactive shallowRef toRaw toRef toRefs toValue unref
useAppConfig useAsyncData useAttrs useCookie useFetch useHead useId useNuxtApp useRoute useRouter
useRuntimeConfig useSeoMeta useSlots useState useTemplateRef watch watchEffect
"""
_NODE_MODULES = """
assert async_hooks buffer child_process cluster console constants crypto dgram dns domain events fs
http http2 https module net os path perf_hooks process querystring readline stream string_decoder
timers tls tty url util v8 vm worker_threads zlib
"""

GLOBALS = frozenset((_LANGUAGE + _TYPES + _HOSTS + _TEST_RUNNERS + _COMPILERS).split())
VUE_TAGS = frozenset(_VUE_TAGS.split())
NUXT_NAMES = frozenset(_NUXT.split())
NODE_MODULES = frozenset(_NODE_MODULES.split())
