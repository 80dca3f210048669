"""Each snippet works out N, which then becomes a queue's limit. Bash says what N is.

`↵` is a line end.
"""

import shutil
import subprocess

import pytest

CERTAIN = r"""
[ 2 -lt 2 ] && N=1 || N=2
[ 2 -le 2 ] && N=1 || N=2
[ 3 -gt 2 -a 2 -ge 3 ] && N=1 || N=2
[ 1 -eq 2 -o 1 -ne 2 ] && N=1 || N=2
[[ a == b || a != b && -n a ]] && N=1 || N=2
[[ a == b || b == c ]] && N=1 || N=2
[[ a == a && b == b ]] && N=1 || N=2
[ ! a = a ] && N=1 || N=2
[ ! -z "" ] && N=1 || N=2
[ -z a ] && N=1 || N=2
[ "" ] && N=1 || N=2
test -n a && N=1 || N=2
[ -n "a$HOME" ] && N=1 || N=2
! true && N=1 || N=2
N=1; false && N=2 && N=3
N=1; true && false && N=3
N=1; false || true || N=3
N=1; false || false || N=3
N=1; if false; then N=2; elif true; then N=3; else N=4; fi
N=1; if false; then N=2; fi
N=1; case b in a) N=2;; b|c) N=3;; *) N=4;; esac
N=1; case xy in x?) N=2;; xy) N=3;; esac
N=1; case z in a) N=2;; esac
N=1; case z in a) N=2;; *) N=4;; esac
for i in 1 2 3; do N=$i; done
for i in 1 2 3; do N=$i; [ $i = 2 ] && break; done
N=; for i in 1 2 3; do [ $i = 2 ] && continue; N=$N$i; done
f() { for i in 1 2; do N=$i; return; done; N=3; }; f
f() { return 1; }; f && N=1 || N=2
f() { return 0; }; f && N=1 || N=2
f() { false; }; f && N=1 || N=2
N=1; f() { local N=2; }; f
N=1; f() { N=2; }; f
N=1; f() { declare N=2; }; f
f() { local a=$1; N=$a$2; }; f 3 4
f() { shift; N=$1; }; f 3 4
f() { shift 2; N=$1$#; }; f 3 4 5 6
g() { N=$1$2; }; f() { g "${@:2}"; }; f 3 4 5
set -- 7; f() { :; }; f 3; N=$1
N=1; (N=2)
N=1; { N=2; }
N=1; echo | N=2
N=1; N=2 true
export N=3
readonly N=3
declare -r A=1 N=3
N=1; N+=2
A=(1 2); A+=(3); N=${A[2]}
A=(1 2); A+=3; N=${A[0]}${A[1]}
A=(1 2); N=$A
A=(1 2 3); set -- "${A[@]:1}"; N=$1$#
A=(1 2 3); set -- "${A[*]}"; N=$#
A=(); set -- 1 "${A[@]}"; N=$#
A="1 2  3"; set -- $A; N=$#$3
IFS=,; A=1,2; set -- $A; N=$2; IFS=" "
A=; N=${A:-4}
A=; N=1${A-4}
A=; : "${A:=4}"; N=$A
A=2; N=${A:+4}
A=; N=1${A:+4}
A=; N=1${A+4}
A=2; N=${A:?}
N=$(echo 1; true)
N=$(printf '%s' 1 2 3)
N=$(printf -- '%s0%d' 1 2 3 4)
N=$(printf '1%s')
N=$(echo -n 1; echo 2)
N=$(echo -e '3\n')
N=$(echo 1a1a | sed s/a/2/g)
N=$(echo ab | sed -e s/a/1/ -e 's|b|2|')
echo a > f; sed -i s/a/7/ f; N=$(cat f)
echo -n 1 > f; echo 2 >> f; N=$(cat f)
echo 1 > f; echo 2 > f; N=$(cat < f)
echo 1 > f; cp f g; N=$(cat g)
echo -n 1 | tee f > /dev/null; echo 2 | tee -a f > /dev/null; N=$(cat f)
N=$(echo 5 | tee f)
echo 1 > f; (echo 2 > f); N=$(cat f)
N=$(echo 1 >&2; echo 2)
N=$(cat <<< 6)
N=$(cat <(echo 8))
read -r -d '' N <<< 9
N=1; if [ -f x ]; then N=1; fi
N=1; if [ -f x ]; then N=2; exit; fi
A=(1); if [ -f x ]; then A+=(2); fi; N=${A[0]}
N=1; for i in $(ls); do :; done
N=1; f() { true && return && N=2; }; f
N=$(dirname 7/a)
N=$((1 << 2)); N=5
N=$(printf 7 8; printf); printf a > /dev/null
N=1; A=2; unset A; f() { local A; N=3; }; f
N=1; f() { declare -g N=2; }; f
declare -i N=3
N=1; A=; $A
N=$(command echo 1)
f() { A=; set -- 1 "${A[*]}"; N=$#; }; f
A=(); N=1$A
IFS=; A="1 2"; set -- $A; N=$#; IFS=" "
A=a; A+=$OUTSIDE; N=${A:+4}
N=1; eval; eval "N=2"
N=1; f() { probe || exit 1; N=2; }; probe() { :; }; f
N=1; echo 2 > f; cp -p f g; cp f g d 2> /dev/null; N=$(cat g)
echo 1 > f; sed -i -e s/a/b/ -e s/1/2/ f; N=$(cat f)
N=$(bash -ec 'echo $1' name 5)
export A=6; B=1; N=$(bash -c 'echo $A')
declare -x A=6; N=$(sh -c 'echo $A')
set -a; A=6; set +a; N=$(sh -c 'echo $A')
echo N=4 > f; . ./f
A=1; N=$(cat <<EOF↵${A}$(echo 2)`echo 3`↵EOF↵)
A=1; read -d '' N <<-EOF↵	${A:-2}↵	EOF
cat > f <<'EOF'↵N=1$#↵EOF↵set -- a b; . ./f; set --; . ./f
cat > f <<EOF↵N=1↵	EOF↵N=2↵EOF↵. ./f 2> /dev/null
cat > f <<A \↵&& cat > g <<B↵1↵A↵2↵B↵N=$(cat f)$(cat g)
cat > f <<< 1; echo 2 >> f; A=$(cat f); set -- $A; N=$#
cat > f <<EOF↵1↵EOF↵echo 2 >> f; IFS=; N=$(cat f | sed s/1/N=3/); IFS=" "; eval "$N" 2> /dev/null
A=1; set -- $A$'b' "$A"\$'c'; N=$#
N=$(echo 1 | { cat; echo -n; } | sed s/1/2/)
> f; N=1
2> f > g; N=1
N=1; if false; then :; else N=2; fi
N=1; if false; then :; else↵N=2↵N=3↵fi
N=1; for ((i = 0; i < 1; i++)); do [ 1 = 2 ] && N=2; done
A=(1 2); N=${A[0]}
A=(1 2); set -- "${A[1]}"; N=$#
set -- "x$@"; set -- 1; N=$1
set --; set -- "$@"1 2; N=$#
set -- "$@"; A=1; set -- "$A" 2; N=$2
A=(); set -- "${A[*]}" 1; N=3
IFS=,; eval "$CODE"; A=1,2; set -- $A; N=$#; IFS=" "
N=1; (return 2> /dev/null; exit); N=2
N=$(probe 2> /dev/null; echo 1 > /dev/null); N=1
N=$(echo 1 > /dev/stderr; echo 2)
N=1; echo a | cat | cat > f 2>&1 -↵N=2
A=1; N=$(echo "$A$A" | sed s/11/2/)
N=$(echo -e 'a\q' | sed s/a/1/ > f; echo 2)
set --; set -- "$@"; N=1$#
A=(); set -- 1 "${A[*]}"; N=$1
A=(1 2); set -- ${A[*]}x; IFS=; set -- ${A[*]}; N=$#; IFS=" "
set -- 1 2; N=$1
set -- 1 2 "$@"; shift 2; N=3
A=(); A+=1; N=$A
N=1; f() { export N; }; f
f() { declare -A M; local -i A=2; N=$A; }; f
N=1; A=1; A=1 B=2 || N=2
N=1; false && N=2 || N=3
N=1; true || N=2 && N=3
N=1; (N=2) > /dev/null; { N=3; } > /dev/null
N=1; while false; do :; done > /dev/null
N=$(echo 1 > /dev/null; cat /dev/null > /dev/null; echo 2)
N=$(echo a | sed s/a/1/ | sed s/1/2/ | sed s/2/3/)
N=$(echo -e '1\c' > /dev/null; echo 2)
N=$(echo 1; # one↵)
A=(1 # one↵ 2); N=${A[1]}
true && # then↵ N=2
N=1; if true; then # so↵ N=2; fi
A=1; N="$A`echo 2` "; N=$(echo $N)
A=1; N=$(echo "$A ${A}" | sed 's/1 1/3/')
set -- \  a\ b ""; N=$#
A='$'; set -- "$A"{a} $'a'; N=$#
N=$(cat <<< 1$'2')
N=$(cat <<EOF↵EOF↵echo 1)
N=$(cat <<-EOF↵		1↵	EOF↵)
N=$(cat <<EOF↵1↵EOF↵) # cat <<A
cat > f <<A; cat > g <<B↵1↵A↵2↵B↵N=$(cat f)$(cat g)
cat > f <<A↵1↵	A↵A↵N=2
IFS=/; N=$(cat <(echo 1)); IFS=" "
N=1; for ((i = 0; i < 1; i++)); do M=2; done
echo -n > f; echo -n "" >> f; echo 1 >> f; N=$(cat f)
echo 1 > n.yaml; cp n.yaml m; N=$(cat m)
N=1; A=$((1 << 2))↵N=2
echo a | cat | cat > /dev/null 2>&1↵N=2
N=1; until true; do N=1; done
N=1; [ "$A" = "" ]; [[ a == a* ]]; [ 1 -eq 1 ] && N=2
N=1; case b in [^a]) N=2;; esac
N=1; case a in '') N=2;; esac
N=1; case "" in a) N=2;; esac
N=1; A=1 B=2 && N=2
N=1; export A && N=2
N=1; if echo > /dev/null; then N=2; fi
N=1; command; N=2
N=1; a=(); N=2${a%/*}; N=3
set 3 4; N=$2
set -- 1; set -e; set +e; set > /dev/null; N=$1
set -- 1; shift 2; N=$1
set -- 1 2; shift 2; N=3$#
set -- 1 "$@"; N=$1
set -- 1 2 "$@"; shift; N=$1
set -- "$HOME"; N=1$2
A=(1); N=2${A[1]}
A=(1 2 3); set -- ${A[*]}; N=$#
A=(1 2 "$@"); set -- "${A[@]:1}"; N=$1
A=(1 2); A[0]=3; N=4
A=(1 2); unset 'A[0]'; N=3
N=1; A={a}; set -- $A {b}; N=$#
N=1; A=; N=2${A:-}
N=1; f() { local -a N; N+=(3); }; f
f() { local -a A; A+=(3); N=${A[0]}; }; f
f() { readonly A=2; export B=3; }; f; N=$A$B
N=1; declare N; export N
N=1; read -d '' -r N <<< $'2\n'
N=1; getopts a A N
N=1; if [ -f x ]; then N=1; else N=1; fi
N=1; f() { [ -f x ] || return 0; exit 1; }; f
N=1; : $((A = 2, N == 2))
N=$(printf 'a\na' | sed s/a/1/ | sed s/b/1/); N=2
N=$(echo 1 | sed s/1/2/g)
N=$(printf '1\\' | sed 's/x/y/'); N=$(echo -e '\\'1 > /dev/null; echo 2)
N=$(echo 3 | cat -)
N=$(echo 3 | envsubst 2> /dev/null || true; echo -n); N=3
echo 4 | cp /dev/stdin f; N=$(cat f)
echo 1 > f; echo 2 2> g >> /dev/null; N=$(cat ./f)
echo 1 &> f; N=$(cat f)
echo 1 > f; > f echo 2; N=$(cat f)
echo 1 > f; > f; echo 2 >> f; N=$(cat f)
N=$(echo 2>&- 1)
N=$(echo 1 | cat | cat)
N=$({ echo 1; } > f; echo 2)
N=$(true && echo 1 > f; echo 2)
N=$"1"2
N=$(cat <<< "$(echo 1)`echo 2`")
A='$'; N=1; [ "$A" = \$ ] && N=2
A="1 2"; set -- \ $A '' $'a b'; N=$#
IFS=:; eval true; A=1:2; set -- $A; N=$#; IFS=" "
f() { N=1; }; (f() { N=2; }); N=3
eval N=1; eval N=2; eval eval N=3
""".strip().splitlines()

# Only a run could tell, so to give any number would be a guess.
OPEN = r"""
N=1; [ -f x ] && N=2
N=1; [ "$OUTSIDE" = a ] || N=2
N=1; [ -f x -a a = a ] && N=2
N=1; case $OUTSIDE in a) N=2;; esac
N=1; for i in $(ls); do N=2; done
N=1; for i in *; do N=$i; done
N=1; while probe; do N=2; done
N=1; f() { probe && return; N=2; }; f
N=1; f() { probe || return 1; N=2; }; f
N=1; f() { case $OUTSIDE in a) return;; esac; N=2; }; f
N=1; f() { while probe; do return; done; N=2; }; f
N=1; for i in 1 2; do probe && continue; N=2; done
N=1; for i in 1 2; do probe && break; N=2; done
N=1; read N
N=1; f() { probe && return; N=2; }; f
N=1; for i in a; do probe && continue; N=2; done
N=1; for i in a b; do probe && break; N=2; done
N=$(probe && echo 2)
N=$(if probe; then echo 1; exit; fi; echo 2)
N=1; read -a N
N=1; true && probe && N=2
N=1; false || probe || N=2
N=1; case a in $OUTSIDE) N=2;; esac
N=${OUTSIDE:-1}; case $N in 1) :;; esac
N=${OUTSIDE:-1}; if [ "$N" = 1 ]; then :; fi
N=1; for i; do N=2; done
N=1; if probe; then :; elif other; then N=2; fi
set -- 1; if probe; then set -- 2; fi; N=$1
N=1; read -d , N <<< 2,3
N=1; declare -i N=N+1
N=1; f() { local N; g; }; g() { M=$N; }; f; N=$M
N=1; export $(probe)
N=1; eval "$NAME=2"
N=1; eval "if"
N=$(printf %03d 1)
N=$(printf %s "$@")
N=$(echo 1 | sed -n s/1/2/)
N=$(echo 11 | sed s/1/2/2)
N=$(echo 1 | sed s/./2/)
N=$(echo 1 | sed 's/1/&2/')
N=$#
N=$?
A=$(probe); N=1${A[1]}
A=$OUTSIDE; N=${A:+4}
IFS=$OUTSIDE; A=12; set -- $A; N=$1
set -- 1 2; shift "$OUTSIDE"; N=$1
set -- "$@" 2; shift; N=$1
set -- "$@" 2; N=$#
set -- 1 2 3; set -- "${@:1:1}"; N=$#
B=1; N=$(bash -c 'echo $B')
N=$(bash -nc 'echo 1')
F=${F:-true}; N=1; if $F; then N=2; fi
N=1; let N=N+1
N=1; printf -v N %s "$OUTSIDE"
N=1; getopts a N
N=1; . "$SETTINGS"
N=1; eval "$CODE"
N=$(probe)
N=$(probe | sed s/a/1/)
N=${OUTSIDE:-}
A=("$@" 2); N=${A[1]}
A=(1); if [ -f x ]; then A+=(2); else A+=(3); fi; N=${A[1]}
echo 1 > f; probe f; N=$(cat f)
N=$(printf '1%s' "$@" 2)
N=${OUTSIDE:-1}; A=a$N; [ $A = a1 ] && N=2
N=1; A=1 B=$(probe) && N=2
N=1; A=$(probe) B=1 || N=2
A=$(probe); read -ra B -dx; N=$B
N=1; read -rpx N
N=1; : $((N = 2))
A=(1); if probe; then A=(1 2); fi; N=$A${A[1]}
if probe; then A=(1 2); else A=(3 4); fi; set -- "${A[@]}"; N=$#
N=1; declare -i N=1+1
A=(1 2); A[0]=3; N=$A
A=([1]=2); N=$A
N=1; A[0]=1 && N=2
set -- 1 "$@" 2; shift 2; N=$1
A=123; N=${A:1}
set -- 1 2; set -- "${@%1}"; N=$#
N=1; case a in @(a|b)) N=2;; esac
IFS=,; . "$SETTINGS"; A=(1 2); . "$SETTINGS"; N=$A$B
N=${OUTSIDE:-1}2; [ $N = 12 ] && N=3
N=$(dirname "$OUTSIDE")
N=$(echo 1 | sed "s/1/2/$OUTSIDE")
set -- $OUTSIDE; if probe; then set -- 1; fi; N=$2
if probe; then set -- 1; else set -- 2; fi; N=$#
if probe; then A=(1); else A=(1 2); fi; set -- "${A[@]}"; N=$#
A=$OUTSIDE; set -- ${A:+1}; N=$#
eval "N=\$'$OUTSIDE\\n'"
N=1; f() { probe && { N=2; return; }; exit; }; f
N=1; f() { (probe && return; exit 1); probe && N=2; }; f
N=$(probe && return; echo 1)
N=1; : $((N += 1))
N=1; A=$((N++))
N=1; ((++N))
N=1; for ((N = 0; N < 2; N++)); do :; done
N=1; until false; do N=2; done
N=1; until probe; do N=2; done
N=1; select N in 2; do :; done
N=1; [ a = "$OUTSIDE" ] && N=2
N=1; [[ ab == a* ]] && N=2
N=1; [ a -eq a ] && N=2
N=1; [[ ( a == a ) ]] && N=2
N=1; [ "$0" = a ] && N=2
N=1; [ -d run.sh ] && N=2
N=1; [ -f run.sh -a -f x ] && N=2
N=1; A=$(probe) && N=2
N=1; A=$(probe) || N=2
N=1; A=1 B=$(probe) || N=2
N=1; case a in [[:alpha:]]) N=2;; esac
N=$(echo aa | sed s/a/1/)
N=$(echo 1 | sed "s/$OUTSIDE/2/")
N=$(echo a | sed 's/a/\1/')
N=$(echo a | sed "s/a/$OUTSIDE/")
N=$(printf '1%s' "$@")
N=1; printf -v N
N=$'\x31'
N=1; read -d , N <<< 2
N=1; read -d '' N M <<< '2 3'
N=1; read -d '' N
N=1; read -dx N <<< 2
N=1; unset N
A=(1 2); unset 'A[0]'; N=${A[0]}
A=([1]=2); N=${A[0]}
A=1; N=${A%}
A=1/2; N=${A%/*}
A=(1 2); N=${A[$OUTSIDE]}
set -- "$@" 1 2; set -- 1 "${@:2}"; N=$2
set -- 1 "$@" 2; set -- "${@:3}"; N=$1
set -- 1 2; while probe; do shift; done; N=$1
set -- 1 2; while probe; do N=$1; shift; done
f() { while probe; do N=$1; return; shift; done; N=1; }; f 1
A=(1); if probe; then A+=(2); fi; set -- "${A[@]}"; N=$#
if probe; then A=(1 2); fi; N=${A[0]}
if probe; then :; else A=(1 2); fi; N=${A[0]}
N=1; declare -l N=2
N=1; f() { case $OUTSIDE in a) N=2; return;; *) exit 1;; esac; }; f; [ -f x ] && N=3
N=1; f() { probe && return; N=2; exit; }; N=$(f; echo $N)
N=1; f() { f; N=2; }; probe && f
""".strip().splitlines()


def limits(repo, snippet):
    snippet = snippet.replace("↵", "\n")
    repo.write({"run.sh": f'{snippet}\ngcloud tasks queues create q --max-attempts="$N"\n'})
    return [queue["max_attempts"] for queue in repo.json("dry-run")["queues"]]


@pytest.mark.skipif(shutil.which("bash") is None, reason="needs bash")
@pytest.mark.parametrize("snippet", CERTAIN)
def test_what_bash_works_out(repo, snippet):
    ours = limits(repo, snippet)
    script = f'{snippet}↵echo "$N"'.replace("↵", "\n")
    bash = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
    assert ours == [int(bash.stdout)]


@pytest.mark.parametrize("snippet", OPEN)
def test_what_only_a_run_could_tell(repo, snippet):
    assert limits(repo, snippet) == [None]
    assert repo.failures() == []


@pytest.mark.parametrize(("named", "expected"), [("f", [None]), ("other", [1]), ("f.bak", [1])])
def test_a_program_may_change_only_the_files_that_it_is_told_of(repo, named, expected):
    assert limits(repo, f"echo 1 > f; probe {named}; N=$(cat f)") == expected
