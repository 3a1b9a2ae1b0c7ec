"""What the standard libraries provide, as far as linking needs to know."""


def _words(text: str) -> frozenset[bytes]:
    return frozenset(text.encode().split())


OBJECT_METHODS = _words("clone equals finalize getClass hashCode notify notifyAll toString wait")

# Generic types that hold values of their first argument, and of their second.
SEQUENCES = _words(
    "ArrayDeque ArrayList AtomicReference BlockingQueue Callable Collection CompletableFuture"
    " CopyOnWriteArrayList Deque EnumSet Future HashSet Iterable Iterator LinkedHashSet LinkedList"
    " List ListIterator NavigableSet Optional PriorityQueue Queue Set SortedSet Stack Stream"
    " Supplier ThreadLocal TreeSet Vector WeakReference Array Flow MutableCollection MutableList"
    " MutableSet MutableStateFlow Sequence SharedFlow StateFlow"
)
MAPPINGS = _words(
    "ConcurrentHashMap ConcurrentMap Entry EnumMap HashMap IdentityHashMap LinkedHashMap Map"
    " MutableMap NavigableMap SortedMap TreeMap WeakHashMap"
)
# Their methods that return one value, that return more of the same, and that pass each to a lambda.
GIVES_ONE = _words(
    "computeIfAbsent find first firstOrNull get getFirst getLast getOrDefault getOrNull getOrPut"
    " getValue last lastOrNull next orElse orElseGet orElseThrow peek poll pop removeFirst"
    " removeLast single singleOrNull"
)
GIVES_MANY = _words(
    "asSequence distinct drop filter filterNot findAny findFirst iterator limit parallelStream"
    " reversed skip sorted sortedBy stream subList toList toMutableList toSet values"
    " asReversed distinctBy dropLast filterNotNull sortedByDescending sortedWith takeLast"
    " toMutableSet toTypedArray union"
)
PASSES_EACH = _words(
    "all allMatch any anyMatch associateBy collect count filter filterNot find first firstOrNull"
    " flatMap forEach groupBy ifPresent map mapNotNull mapToInt mapToLong none noneMatch onEach"
    " removeIf sortedBy sumOf associate associateWith distinctBy dropWhile findLast indexOfFirst"
    " indexOfLast joinToString last lastOrNull maxByOrNull maxOf minByOrNull minOf partition peek"
    " single singleOrNull sortBy sortedByDescending takeWhile"
)
# Functions that check their first argument and return it.
GIVES_ARGUMENT = _words("checkNotNull requireNonNull requireNotNull unmodifiableList")

# Kotlin's functions that pass on their receiver, that return it, and that make a sequence.
PASSES_RECEIVER = _words("also let takeIf takeUnless use")
GIVES_RECEIVER = _words("also apply copy takeIf takeUnless")
MAKES_MANY = _words("arrayListOf arrayOf emptyList listOf mutableListOf mutableSetOf setOf")
MAKES_KEYED = _words("emptyMap hashMapOf linkedMapOf mapOf mutableMapOf sortedMapOf")
# Those that pass an index or a running result, and then each value.
PASSES_SECOND = _words("filterIndexed flatMapIndexed fold forEachIndexed mapIndexed onEachIndexed")
ON_EVERYTHING = _words("also apply equals hashCode let run takeIf takeUnless to toString")

# So many library types have these that an extension in scope is no evidence without its type.
COMMON_MEMBERS = (GIVES_ONE | GIVES_MANY | PASSES_EACH | PASSES_RECEIVER) | _words(
    "add addAll append build cancel clear close code compareTo contains copy create decode delete"
    " encode endsWith entries execute exists flush format id index indexOf invoke isEmpty"
    " isNotEmpty join joinToString key keys length matches message name open parse path plus put"
    " read remove replace reset send set size split start startsWith stop substring toByteArray"
    " toInt toLong trim type update value write"
)

# Scala's generic types that hold values of their last argument, and their methods as above.
SCALA_CONTAINERS = (SEQUENCES | MAPPINGS) | _words(
    "ArrayBuffer Buffer Chain Either IO IndexedSeq LazyList ListBuffer NonEmptyList Option Resource"
    " Seq Some Try"
)
SCALA_GIVES_ONE = _words("get getOrElse head last maxBy minBy next orNull")
SCALA_GIVES_MANY = _words(
    "asScala distinct drop dropWhile filter filterNot find get headOption iterator lastOption"
    " orElse reverse sortBy sorted tail take takeWhile toList toOption toSeq toSet toVector values"
)
SCALA_PASSES_EACH = _words(
    "collect collectFirst count dropWhile evalMap exists filter filterNot find flatMap flatTap"
    " forall foreach groupBy map maxBy minBy partition sortBy takeWhile traverse traverse_ use"
)
SCALA_ON_EVERYTHING = OBJECT_METHODS | _words(
    "!= ## && -> == || asInstanceOf eq isInstanceOf ne synchronized"
)
