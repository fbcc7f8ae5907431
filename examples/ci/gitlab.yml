# Save this as .gitlab-ci.yml.
default:
  image: rust:1.95
  before_script:
    - export PATH="$CI_PROJECT_DIR/.tools/bin:$PATH"

install:
  cache:
    key: caserun-$CASERUN_REV
    paths: [.tools]
  script:
    - test -x .tools/bin/caserun || cargo install --locked --root .tools --git "$CASERUN_GIT" --rev "$CASERUN_REV"
  artifacts:
    paths: [.tools/bin]
    expire_in: 1 day

shard:
  needs: [install]
  parallel: 3
  script:
    - caserun run tests -e sol.cpp --strict --shard $CI_NODE_INDEX/$CI_NODE_TOTAL --json shard-$CI_NODE_INDEX.json
  artifacts:
    when: always
    paths: [shard-*.json]

merge:
  needs: [install, shard]
  when: always
  script:
    - caserun report shard-*.json --junit junit.xml --html report.html
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: junit.xml
