# shellcheck shell=bash
# seed_TARGET writes a target's first inputs into corpus/. It may use the working folder.

lines() {
  local line number=0
  while IFS= read -r line; do
    number=$((number + 1))
    printf '%b' "$line" >"corpus/seed-$number"
  done
}

make_tree() {
  mkdir -p tree/{workspace/src/empty,data,logs/dev}
  seq 300 >tree/workspace/src/numbers
  echo '{}' >tree/workspace/package.json
  echo ready >tree/logs/dev/0
  truncate -s 100K tree/data/sparse
  ln -sf ../data/sparse tree/workspace/link
  ln -f tree/workspace/package.json tree/workspace/é
  [[ -p tree/data/pipe ]] || mkfifo tree/data/pipe
}

seed_wire() {
  lines <<'END'
\0\0\0\0\0\x07"hello"\x01\0\0\0\x03tea\x02\0\0\0\0
\x09\0\0\0\0\x16{"tunnel":{"port":80}}\x01\0\0\0\0
END
}

seed_guest() {
  local entry='{"name":"a","kind":"file","size":3,"mode":420,"modified_at":"2026-01-01T00:00:00Z","version":"1"}'
  local process='{"id":"k3v9x2m7q1ab","command":"sh","terminal":true,"pid":7}'
  local details="{\"entry\":$entry,\"path\":\"/a\",\"owner\":\"u\",\"group\":\"g\",\"link\":[\"b\",\"file\"],\"attributes\":{\"user.a\":\"b\"}}"
  local ending='0{"type":"exit","exit_code":137,"timed_out":false,"out_of_memory":true}'
  lines <<END
00{"Ok":$process}\n1out\n2err\n0{"type":"skipped","offset":9}\n${ending/true/false}
00{"Ok":$process}\n$ending
00{"Err":{"code":"not_found","message":"No."}}
10{"Ok":$entry}\n1tea\n1
20{"Ok":null}\n0{"Ok":$entry}
30{"Ok":{"items":[$entry],"truncated":true}}
40{"Ok":{"items":[{"path":"a","line":1,"text":"tea"}],"truncated":false}}
50{"Ok":null}\n0{"kind":"overflow","path":"a"}
60{"Ok":[{"name":"dev","state":"running","restarts":1,"exit_code":null}]}
70{"Ok":[{"port":80}]}
80{"Ok":[$process]}
90{"Ok":$process}\n1out\n0{"type":"error","code":"internal","message":"No."}
:0{"Ok":[{"id":"k3v9x2m7q1ab","pid":7,"program":{"arguments":["sh"],"folder":"/","user":""},"env":{"A":"b"},"offset":3}]}
;0{"Ok":[$details]}
<0{"Ok":null}\n0{"kind":"created","name":"a","details":$details}
=0{"Ok":null}\n0{"Ok":null}
>0{"Ok":null}\n1early
?0{"Ok":$entry}\n1tea\n1
END
}

seed_zip() {
  make_tree
  (cd tree/workspace && zip -qry ../../corpus/plain.zip . && zip -qr -fz -0 ../../corpus/zip64.zip src)
  zip -qr - tree/workspace/src | cat >corpus/streamed.zip
}

seed_layer() {
  make_tree
  touch tree/workspace/.wh.link tree/workspace/src/.wh..wh..opq "tree/data/$(printf 'long%.0s' {1..30})"
  tar -b1 -cSf corpus/gnu -C tree workspace data
  tar -b1 --format=posix -cSf corpus/pax -C tree data
  rm -r tree
}

seed_layout() {
  mkdir -p layout/blobs/sha256
  blob() {
    local digest
    digest=$(sha256sum <"$1" | cut -c-64)
    cp "$1" "layout/blobs/sha256/$digest"
    echo "{\"digest\":\"sha256:$digest\",\"size\":$(stat -c %s "$1")}"
  }
  echo tea >note && tar -b1 -cf layer note && gzip -kf layer
  printf '{"os":"linux","architecture":"%s","config":{"Env":["A=b"]},"rootfs":{"diff_ids":["sha256:%s"]}}' \
    "$(dpkg --print-architecture)" "$(sha256sum <layer | cut -c-64)" >config
  echo "{\"config\":$(blob config),\"layers\":[$(blob layer.gz)]}" >manifest
  cp manifest layout/index.json && tar -b1 -cf corpus/direct -C layout .
  echo "{\"manifests\":[$(blob manifest)]}" >layout/index.json && tar -b1 -cf corpus/indexed -C layout .
}

seed_dotenv() {
  lines <<'END'
\xef\xbb\xbf# Keys\r\nexport A = one # why\nB="a\\n\\"b" # c\nC='é\n'\nD=`x`
END
}

seed_git-address() {
  lines <<'END'
https://me:s%2Fcret@example.com/shop.git?tab=readme#top
ssh://git@example.com:2222/shop
git@example.com:team/shop.git
END
}

seed_git-index() {
  make_tree
  git -C tree init -q && git -C tree add . && git -C tree write-tree >/dev/null
  for version in 2 4; do
    git -C tree update-index --index-version "$version" --untracked-cache
    head -c -20 tree/.git/index >"corpus/version-$version"
  done
  rm -r tree
}

seed_cookies() {
  lines <<'END'
set-cookie: a=1; Domain=example.com; Path=/\nset-cookie: = __Host-sablon-session=x\nclear-site-data: "cookies", "*"
cookie: a=1; sablon-preview=x\nreferer: http://80-k3v9x2m7q1ab.example.com/.sablon/a\norigin: http://80-k3v9x2m7q1ab.example.com
location: http://localhost:80/a?b#c\ncontent-security-policy: a b; frame-ancestors c, d\nreferrer-policy: no-referrer
END
}

seed_pages() {
  lines <<'END'
content-type: text/html\ncontent-security-policy: script-src 'nonce-a1+/='\n\n <!DOCTYPE html><p>Tea
content-type: text/html; charset=utf-8\ncontent-encoding: identity\ncontent-disposition: inline\n\n<p>Tea
END
}

seed_envelopes() {
  lines <<'END'
\x02\0\0\0\0\x15{"process":{"pid":7}}\x02\0\0\0\x02{}
END
}

seed_plan() {
  lines <<'END'
Dockerfile\nFROM scratch\narg KEY=1 \\\n B\nEXPOSE 80\f.dockerignore\n# a\n./data/**/*.db\n![a-z]{b,c}/
package.json\n{"scripts":{"build":"vite build"},"devDependencies":{"vite":"8"}}\fvite.config.ts\nbuild: { outDir: './site' }\findex.html\n
package.json\n{"main":"a.js","scripts":{"start":"next start"},"dependencies":{"next":"16"},"packageManager":"pnpm@10"}\fnext.config.js\noutput: "export"
main.py\nfrom fastapi import FastAPI\napp: FastAPI = FastAPI()\frequirements.txt\nfastapi==1\n\fProcfile\nweb: uvicorn main:app
manage.py\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")\fshop/wsgi.py\n\fpyproject.toml\n[project]\ndependencies = ["django"]
END
}

seed_dns() {
  lines <<'END'
\0\x01\x01\0\0\x01\0\0\0\0\0\0\x03www\x07example\x03com\0\0\x01\0\x01
\0\x01\x81\x80\0\x01\0\x02\0\0\0\x01\x04shop\x04test\0\0\x01\0\x01\xc0\x0c\0\x05\0\x01\0\0\0\x09\0\x04\x01a\xc0\x0c\xc0\x27\0\x01\0\x01\0\0\0\x09\0\x04\xc0\0\x02\x01\0\0\x29\x10\0\0\0\0\0\0\0
END
}
