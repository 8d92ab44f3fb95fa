export const FILES = {
  bin: Buffer.from(Array.from({ length: 1024 }, (_, at) => (at * 7) % 256)),
  'u.txt': 'café au lait\n日本 語\n😀 ok\n',
  't.csv': 'k,v\na,1\nb,20\na,3\n',
  'src/a.js': 'foo bar\nbaz\nqux foo\n',
  'src/b/c.js': 'foo\n',
};

/** Command lines that need only Bash, Node and what every Debian has. */
export const CASES = {
  'escapes for bytes': `printf '\\xff\\xfe\\x00a' | od -An -tx1; printf '\\303\\251\\n'; printf '\\377' | wc -c; echo -e '\\xc3\\xa9'`,
  'bytes in pipes and redirections': `cat bin | cat | cmp - bin; cat bin > c; cat bin >> c; head -c 100 bin > h; tail -c 50 < bin > t; cat bin | tee e | wc -c`,
  'bytes from groups, loops and functions': `{ cat bin; echo é; } > g; (cat bin; cat u.txt) | md5sum; for i in 1 2; do cat bin; done > l; f(){ cat bin; }; f > m`,
  'bytes through base64 and gzip': `base64 bin | base64 -d | sha256sum; gzip -c bin | gunzip | cmp - bin; cat bin | gzip | zcat | wc -c`,
  'bytes through node': `cat bin | node -e 'process.stdout.write(fs.readFileSync(0))' | cmp - bin; node -e 'process.stdout.write(Buffer.from([255,0,200]))' > n`,
  'read and mapfile beyond ASCII': `while read -r l; do echo "[$l] \${#l}"; done < u.txt; cat u.txt | while read a b; do echo $b; done; mapfile -t a < u.txt; echo \${a[1]}`,
  'here-documents and substitutions beyond ASCII': `cat <<X > h.txt
é $((1+1)) $(echo ü)
X
cat <<< "ñ" | tee z; x=$(cat u.txt); echo "$x"; echo "$(<u.txt)"`,
  'EXIT traps': `trap 'echo bye $?' EXIT; (trap 'echo in' EXIT; exit 2); echo $?; exit 4`,
  'ERR traps': `bash -c 'set -e; trap "echo err $?" ERR; false; echo no'; echo $?; bash -c 'trap "rm -f t" EXIT INT; touch t; exit 0'; ls t`,
  'scripts on the PATH': `mkdir p; printf '#!/bin/bash\\necho mine $1' > p/foo; chmod +x p/foo; PATH=$PWD/p:$PATH foo 1; export PATH=$PWD/p:$PATH; foo 2; which foo; command -v foo; echo a | xargs foo; env foo 3; find u.txt -exec foo {} \\;`,
  tar: `tar czf a.tgz src bin; mkdir o; tar -xzf a.tgz -C o; tar tf a.tgz | sort; rm a.tgz; tar cf - src | (mkdir k; cd k; tar xf -)`,
  paths: `realpath src/../u.txt; realpath --relative-to=src u.txt; readlink -f src/./a.js; dirname a/b; basename a/b.c .c; uname -s`,
  mktemp: `t=$(mktemp); echo a > $t; cat $t; rm $t; d=$(mktemp -d); [ -d $d ] && echo d; rmdir $d; t=$(mktemp -t x.XXXXXX); rm $t; t=$(mktemp --suffix=.json); echo \${t##*.}; rm $t; t=$(mktemp ./a.XXXX); rm $t`,
  sed: `sed -n '1,2p' u.txt; sed -i.bak 's/foo/X/g' src/a.js; sed -E 's/(\\w+) (\\w+)/\\2 \\1/' src/a.js; sed '1d;$a end' u.txt; sed -i -e '1i top' u.txt; echo ab | sed 's/./\\u&/'; echo aa | sed -E 's/(a)\\1/x/'`,
  'wc, head and tail': `wc -l u.txt t.csv; wc -l < u.txt; wc u.txt; wc -w < u.txt; head -n -1 u.txt; tail -n +2 t.csv; head -1 u.txt t.csv; printf '\\na\\n\\nb' > e; for n in 0 1 2 4 9 +0 +2 +9; do tail -n $n e; echo /; done; head -n -2 e; head -c -1 e; tail -c +3 e; tail -qn1 e nope t.csv`,
  'diff of files': `diff u.txt t.csv; echo $?; diff -u u.txt u.txt; diff -q u.txt t.csv; diff -r src src; diff <(echo a) <(echo b)`,
  date: `date -d '2024-01-02' +%s; date -u -d @0 +%F; date -d '2024-01-02 +3 days' +%F; date +%Y | wc -c; date -Iseconds | wc -c; date -d yesterday +%F`,
  'merged streams': `echo a; echo b >&2; echo c; bash -c '{ echo a; echo b >&2; echo c; } 2>&1'; bash -c 'echo a; echo b >&2; echo c' 2>&1 | cat`,
  descriptors: `exec 3>f; echo a >&3; exec 3>&-; cat f; (exec >g; echo x); cat g; exec 4<u.txt; read -u 4 l; echo $l`,
  'exported functions': `f(){ echo "$1"; }; export -f f; bash -c 'f a'; echo b | xargs -I{} bash -c 'f {}'`,
  'strict mode': `set -euo pipefail; x=$(false) || echo f; false | true || echo p; echo \${U:-d}; echo $U; echo no`,
  'cp, mv and rm': `cp -r src s2; mv s2 s3; mkdir -p a/{b,c}; touch a/b/x; cp src/* a/c/; rm -r s3; cp -a src/. a/b; cp -rf u.txt v; mv -f v w; rm -rf nope; rmdir a 2>&1 | wc -l`,
  'a failed redirection': `echo a > no/dir/f; echo $?; cp u.txt no2/x; echo $?; touch no3/x; echo $?`,
  'redirected exits': `f(){ echo out; exit 3; }; (f) > o; cat o; x=$(f); echo $x $?; { echo a; exit 2; } > p`,
  'globs for directories': `for d in */; do echo $d; done; shopt -s globstar; echo src/** **/ **/*.js; echo src/*/; read x <<< "é ü"; echo $x; IFS=, read -ra a <<< "é,ü"; echo \${a[1]}; x=é; read y < /dev/null; echo $x; printf '%b' '\\0303\\0251\\n'`,
  'the order of merged streams': `{ echo a; echo b >&2; echo c; node -e 'console.error(1);console.log(2);console.error(3)'; x=$(echo e >&2; echo f); echo "[$x]"; } > o 2>&1; cat o; f(){ echo 1 >&2; echo 2; }; f 2>&1 | cat; f &> p; x=$(f 2>&1); echo $x; f 2>&1 >/dev/null | cat;  { f 2>/dev/null; f >/dev/null; } 2>&1 | cat;  node -e 'console.error(1);console.log(2)' 2>/dev/null; cat u.txt nöpe 2>&1 | head -3`,
  'grep patterns': `grep -n -C1 baz src/a.js src/a.js; grep -vc foo src/a.js; grep -o '\\<[bq]\\w*' src/a.js; grep 'foo\\|baz' -x src/a.js; grep -E '^[[:alpha:]]{4} ' u.txt; grep -oP 'foo \\K.*' src/a.js; grep -L baz src/a.js u.txt; grep -F -f <(echo a,1) t.csv; grep -i CAFÉ u.txt; grep -c '' u.txt; grep -q x nope; echo $?; grep -- -x u.txt; echo 'a+b{1} (x)' | grep 'a+b{1} (x)'; echo 'a]-' | grep -o '[]-]'; grep -E 'a{,2}b' src/a.js; echo '"k":{"a"' | grep -oE '"k":\\{'; echo a.b/c | grep -oP '[\\w\\-]+\\/c'; grep -A1 a, t.csv; grep foo src; echo 'a$b' | grep 'a$b'`,
  'diff formats': `seq 30 > a; seq 30 | sed '3d;10s/.*/x/;12a y' > b; printf z >> b; diff a b; diff -u a b | tail -n +3; cp -r src s2; echo n > s2/n; echo m >> s2/b/c.js; diff -r src s2; diff -rq src s2; diff -U0 a b | tail -n +3; diff -u /dev/null t.csv | tail -n +3`,
  devices: `echo a > /dev/null; cat /dev/null; echo b | cat /dev/stdin; cp u.txt /dev/null; echo c | tee /dev/null; head -c 3 /dev/zero | wc -c`,
  shebangs: `printf '#!/usr/bin/env node\\nconsole.log(process.argv[2])' > s; printf '#!/bin/sh\\necho $0 $#' > t; chmod +x s t; ./s 'a b'; ./t 1`,
  BASH_SOURCE: `echo 'echo "$(cd "$(dirname "\${BASH_SOURCE[0]}")" && pwd)"; [[ $BASH_SOURCE == "$0" ]] || echo sourced' > src/s; bash src/s; . src/s`,
  'cmp and uname': `cmp bin bin; cmp -s bin u.txt; echo $?; uname`,
  'grep options': `cat <(grep -rn foo) | sort; grep -rIl --exclude-dir=b --include='*.js' foo .; grep -H --color=never -m1 foo src/a.js; grep -s x nope; grep -E '(o)\\1' src/a.js; grep -rlZ foo src | sort -z | xargs -0 wc -l`,
  'children have the environment': `export A=1; echo x | xargs bash -c 'echo $A $0'; env -i B=2 bash -c 'echo $A$B'; find u.txt -exec bash -c 'echo $A; cat $0' {} \\; ; echo bin | xargs cat | md5sum; timeout 0.3 bash -c 'while :; do :; done'; echo $?`,
  xargs: `echo "a 'b c'" | xargs -n1; printf 'a\\nb\\n' | xargs -I% echo %%; echo | xargs -r echo x; echo a | xargs false`,
  awk: `awk 'FNR == NR { a[$0]; next } $0 in a' t.csv t.csv; echo '{ print x, $1 }' > p; awk -F, -f p x=3 t.csv`,
  'sort, uniq and paste': `printf 'b\\nB\\na\\na\\n' | sort | uniq -c; sort -t, -rnk2 t.csv | paste -sd+`,
  'a command from a variable or an array': `run(){ "$@"; }; run echo "a  b"; c=(printf '[%s]' 'a b'); "\${c[@]}" c; s='sort -rn'; seq 2 | $s; e=; $e echo ok; each(){ for a; do echo "<$a>"; done; }; each 'a b' ''`,
  'substitutions under set -e and -u': `set -eu; x=$(false; echo z); echo $x; x=$(set +e; f(){ :; }); type f >/dev/null || echo none; a=(p q); echo \${!a[@]}; shopt -s inherit_errexit; x=$(false; echo no); echo no`,
  'input that commands share': `{ head -n1; sort -r; } < t.csv; : > e; while read l; do wc -l < e; done < t.csv`,
  'arithmetic in 64 bits': `a=1700000000123456789; b=1700000001123456790; x=1; : $((x|=1<<40)); echo $((b-a)) $((2**63-1)) $((2**63)) $((0xffffffff & 0xf0000000)) $((~5)) $x`,
  'bytes that are not UTF-8, in filters': `printf 'x\\ncaf\\xe9\\n' > l; sort -o s l; tr x y < l > t; sed s/x/y/ < l > d; awk 1 < l > a; cut -b4 l > c; printf '\\xef\\xbb\\xbfa\\r\\n' | sed '1s/^\\xef\\xbb\\xbf//; s/\\r$//' > b`,
  'awk fields and arrays': `echo 'a.b|c' | awk -F. '{ print $2, length }'; echo 'a|b' | awk -F'|' '{ $4 = "d"; print NF, $0 }'; awk -F, 'NR > 1 { s[$1] += $2; print > $1 ".out" } $1 ~ "^" "b" { n++ } END { print length(s), s["a"] / 3, n, "10" < "9", split("", p) }' t.csv; awk -F, '$2 > 3; /^a/,/^b/ { gsub(/[a-z]/, "<&>"); print }' t.csv`,
  'awk statements': `awk 'function fill(a, n) { while (n) a[n--] } function fib(n) { return n < 2 ? n : fib(n-1) + fib(n-2) } BEGIN { fill(z, 3); delete z[1]; do i++; while (i < 3); for (;;) if (++i > 5) break; else continue; print fib(10), length(z), i, 2^3^2, -2^2; printf "%5.2s|%-4d|%03d|%x|%g|%.2e|%.0f|%c\\n", "abc", "3x", 7, 255, 1234567, 12345.678, 2.5, 65; exit 3 } END { print "end" }'; echo $?; awk '{' t.csv; echo $?; awk 1 nope; echo $?`,
  'awk records and commands': `printf 'a\\nb\\n\\n\\nc\\n' | awk -v RS= '{ print NR, $NF }'; awk 'BEGIN { while (("seq 3" | getline n) > 0) s += n; print s, (getline l < "nope") }'; awk '{ print | "sort -r" }' t.csv; awk 'FNR == 2 { nextfile } { print v, FILENAME }' v=1 t.csv v=2 u.txt`,
  'sed ranges, escapes and spaces': `for s in '2,3c X' '/b/c\\new' '1,/a/d' '0,/a/s//A/' 's/[,(]/\\\\&/g' 's/\\<a\\>/\\x41/' ':a;N;$!ba;s/\\n/ /g' '1!G;h;$!d' '$!N;P;D' '2~2y/ab/xy/' '/a/,+1{s/,/;/;b};a\\  end' 's/x*/-/g' 's|,\\|a|/|2' '2r u.txt' '2{w w
q}'; do sed "$s" t.csv; done; sed -z 's/\\n/,/g' t.csv; sed -sn '$p' t.csv u.txt; sed -i 's/a/\\1/' t.csv; echo $?`,
  'sort keys': `printf 'a  b\\na c\\n 1 z\\n1e2 x\\n9 y' > w; for o in -n -g -k2 -k2b '-ruk1,1' -k1.2 -f; do sort $o w w; done; printf '2K\\n1M\\n3\\n' | sort -h; printf 'v1.10\\nv1.9\\nv1.9~a\\nv1\\n' | sort -V; sort -c t.csv; echo $?`,
  'cut, tr, uniq and tac': `cut -d, -f2,1 t.csv; cut -d, --complement -f1 t.csv; cut -d, -f1- --output-delimiter=:: t.csv; tr -d '\\000-\\040' < u.txt; tr -cs '[:alpha:]' '\\n' < t.csv; tr a-z n-za-m < t.csv; printf '1 a\\n2 a\\n3 b\\n' | uniq -cf1; uniq t.csv o; tr -d -- -a < t.csv; tac t.csv u.txt`,
  'find and du': `echo > 'src/a & b'; : > src/e; find src -size -1k -type f; find src -type f -mmin -5 -mtime -1 | sort; find src -mmin +5 -o -mtime +0; find src -type f -exec mv {} {}.bak \\; ; du -bc u.txt t.csv`,
  'mv onto a directory that has files': `mkdir -p m/src; echo kept > m/src/a.js; mv src m; echo $?`,
  'date flags': `date -ud '2024-03-05 07:08' '+%-m/%-d %_d %^b %:z %3N %%-d'; for i in 1 2 3; do date +%N; sleep 0.01; done | grep -q '[1-9]'`,
  'process substitution for a program': `node -e 'fs.writeFileSync(process.argv[2], fs.readFileSync(process.argv[1].slice(2)))' a=<(cat u.txt) >(cat > out) | cat; sleep 0.1`,
  'printf, seq and dates as text': `printf '%.0f %.0f %.1f %g %G|%d %x %05d|%-4s|%q\\n' 0.5 2.5 0.25 0.00001234 1e-10 9223372036854775807 -1 -3 é 'é b'; printf '%s\\"\\n' --help; printf %f x; echo $?; seq -f %03g 2; seq -w -1 1; seq -s, 0 0.1 0.3; seq 3 1
for d in 20240105 'Jan 5 2024 5:30 pm' '2024-01-31 +1 month' 2024-01-01T12:00:00.5+02:00 '2024-03-01 3 hours ago' 2024-02-30 'foo 1'; do date -d "$d" '+%F %T.%3N %q' || echo invalid; done; date -Is -d @0`,
  'arithmetic on expanded text': `x=8; ((x>>=1, x<<=3)); ((x&=48)); for ((i=4; i; i>>=1)); do echo $i; done; f(){ echo $x; }; t=09:08; n=-3; a=(p q); echo $(($(f) + 10#\${t%:*})) $((5-$n)) \${a[$((n+4))]}; declare -A m; k='a-b c'; m[$k]=$((\${m[$k]:-0} + 1)); ((m[$k]++)); echo $((m[$k] + 1)); set -e; x=$((1/0)); echo no`,
  'ls, stat, sums and join': `ls -p . src; ls -A src nope; ls -Sr *.*; ls -l t.csv | awk '{ print $5, $9 }'; stat -c '%s %n %F' t.csv; basename / .js; dirname / a//b; sha256sum t.csv nope > s; sha256sum -c s; od -c u.txt; od -An -N4 -tu4 bin; expr abc : 'a\\(.\\)'; echo aa bb cc | fold -sw5; grep -oE 'js|json' <<< a.json
printf 'a 1\\nb 2\\nb 3\\nd 4\\n' > 1; printf 'a x\\nb y\\nc z\\n' > 2; join -a1 -a2 1 2; join -a2 -eX -o 0,1.2,2.2 1 2; join -v1 1 2; join -t, --header t.csv t.csv; sort -r 1 | join - 2 > /dev/null; echo $?`,
  'what find, rm and cp must not remove': `find src -type f -exec grep -q baz {} \\; -print -delete; find src -type f ! -exec false \\; -printf '%f %y %P\\n'; find . -regex '.*\\.\\(csv\\|txt\\)' | sort; find . -name src -prune -o -name '[!u]*.*' -print | sort; find src -print -quit
[ -d "$e" ] || echo none; [ "$e" -eq 0 ]; echo $?; rm -rf "$e"; : <(:); rm -rf "$e"; cp u.txt "$e"; ls "$e"; echo $?; mkdir d; cp -r src/b/ d; cp -rT src d; cp -n t.csv u.txt; cd src; rm -rf . ..; echo $?`,
  'where set -e holds': `set -e; f(){ false; echo in; }; f || echo no; ! f; g(){ [ -f nope ] && echo no; }; (set -E; trap 'echo "$BASH_COMMAND"' ERR; set +e; f); g; echo no`,
  'pipelines, jobs and substitutions keep to themselves': `echo | cd src; x=$(readonly y=1; trap 'echo t' EXIT); y=2; { y=3; exit 4; } & wait $!; echo $? $x $y; ls -d src; echo | a+=(1); echo r | echo $(cat); exec > log; x=$(echo b); echo "[$x]" | tr b c`,
  'lists, functions and here-documents': `f(){ local a=("$@" $(echo p q) *.csv {1,2}); local -A m=(["x y"]=$1); local -n r=b; local -i n=1+1; trap 'echo $n' RETURN; r+=(z); printf '[%s]' \${a[@]+"\${a[@]}"} "\${@:-d}" "\${m[x y]}"; }; f 1 '2 3'; r=5; echo \${b[@]} $r; echo {1..10001} | wc -w; [ "\${none[*]+x}" = x ]; echo $?; SECONDS=5000; echo $((SECONDS / 1000)); mapfile -tn1 l < u.txt; echo \${#l[@]}; bash -c "$(declare -f f); f"; [[ axb =~ ^"a.b" ]] || [[ $'a\\nb' =~ a.b ]] && echo \${BASH_REMATCH[0]}
x=1; cat <<X
re.match(r'^a$', x) \\. \\( \\\\ =~ ~/x *($x) "$x" \${u:-'q'} 5$
X`,
};
