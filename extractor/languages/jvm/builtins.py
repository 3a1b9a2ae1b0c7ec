"""The names that need no import."""

_JAVA_LANG = """
AbstractMethodError Appendable ArithmeticException ArrayIndexOutOfBoundsException
ArrayStoreException AssertionError AutoCloseable Boolean Byte CharSequence Character Class
ClassCastException ClassFormatError ClassLoader ClassNotFoundException ClassValue
CloneNotSupportedException Cloneable Comparable Deprecated Double Enum Error Exception
ExceptionInInitializerError Float FunctionalInterface IllegalAccessError IllegalAccessException
IllegalArgumentException IllegalMonitorStateException IllegalStateException
IncompatibleClassChangeError IndexOutOfBoundsException InheritableThreadLocal InstantiationException
Integer InternalError InterruptedException Iterable LinkageError Long Math Module ModuleLayer
NegativeArraySizeException NoClassDefFoundError NoSuchFieldError NoSuchFieldException
NoSuchMethodError NoSuchMethodException NullPointerException Number NumberFormatException Object
OutOfMemoryError Override Package Process ProcessBuilder ProcessHandle Readable Record
ReflectiveOperationException Runnable Runtime RuntimeException RuntimePermission SafeVarargs
SecurityException SecurityManager Short StackOverflowError StackTraceElement StackWalker StrictMath
String StringBuffer StringBuilder StringIndexOutOfBoundsException SuppressWarnings System Thread
ThreadDeath ThreadGroup ThreadLocal Throwable TypeNotPresentException UnsatisfiedLinkError
UnsupportedClassVersionError UnsupportedOperationException VerifyError VirtualMachineError Void
"""
_KOTLIN = """
Annotation AnnotationRetention AnnotationTarget Any Array ArrayDeque ArrayList BooleanArray
ByteArray Char CharArray Charsets ClosedRange Collection Comparator ConcurrentModificationException
DeprecationLevel DoubleArray DslMarker FloatArray HashMap HashSet Int IntArray IntRange Iterator
JvmField JvmInline JvmMultifileClass JvmName JvmOverloads JvmStatic JvmSuppressWildcards Lazy
LinkedHashMap LinkedHashSet List LongArray LongRange Map MustBeDocumented MutableCollection
MutableIterator MutableList MutableMap MutableSet NoSuchElementException Nothing Number OptIn Pair
PublishedApi Regex RegexOption Repeatable ReplaceWith RequiresOptIn Result Retention Sequence Set
ShortArray Suppress Synchronized TODO Target Throws Transient Triple UByte UInt ULong UShort Unit
Volatile also apply arrayListOf arrayOf arrayOfNulls assert buildList buildMap buildSet buildString
byteArrayOf charArrayOf check checkNotNull compareBy emptyArray emptyList emptyMap emptySequence
emptySet error floatArrayOf generateSequence hashMapOf hashSetOf intArrayOf javaClass lazy let
linkedMapOf linkedSetOf listOf listOfNotNull longArrayOf mapOf maxOf minOf mutableListOf
mutableMapOf mutableSetOf print println repeat require requireNotNull run runCatching sequence
sequenceOf setOf synchronized with
"""
_SCALA = """
#:: +: :+ :: <:< =:= ??? Any AnyRef AnyVal App Array BigDecimal BigInt BufferedIterator CanEqual
Char Console Conversion DummyImplicit Dynamic Either EmptyTuple Enumeration Equiv Fractional
Function Function0 Function1 Function2 Function3 IArray IndexedSeq Int Integral IterableOnce
Iterator LazyList Left List Manifest Map MatchError Matchable Nil NoSuchElementException None
NotImplementedError Nothing Null Numeric Option Ordered Ordering PartialFunction Product Range Right
Seq SerialVersionUID Serializable Set Singleton Some Stream StringContext Symbol Traversable Tuple
Tuple1 Tuple2 Tuple3 Unit ValueOf Vector annotation assert assume classOf collection compiletime
concurrent deprecated identity implicitly inline io java javax language locally main math native
noinline print printf println reflect require scala specialized summon sys throws transient
unchecked util valueOf volatile
"""

JAVA = frozenset(_JAVA_LANG.split())
KOTLIN = JAVA | frozenset(_KOTLIN.split())
SCALA = JAVA | frozenset(_SCALA.split())
