import { markup, type Markup } from "./html.ts";

export interface JunitCase {
  readonly name: string;
  readonly seconds?: number;
  /** Absent for a pass. A `failure` is a wrong result; an `error` is a check that could not run. */
  readonly problem?: {
    readonly kind: "failure" | "error" | "skipped";
    readonly message: string;
    readonly detail?: string;
  };
}

interface JunitSuite {
  readonly name: string;
  readonly properties?: Readonly<Record<string, string>>;
  readonly cases: readonly JunitCase[];
}

function totals(cases: readonly JunitCase[]): Markup {
  const count = (kind: string): number => cases.filter(({ problem }) => problem?.kind === kind).length;
  const seconds = cases.reduce((sum, each) => sum + (each.seconds ?? 0), 0).toFixed(3);
  return markup`tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}" time="${seconds}"`;
}

function testCase(suite: string, { name, seconds = 0, problem }: JunitCase): Markup {
  const body = problem && markup`<${problem.kind} message="${problem.message}">${problem.detail}</${problem.kind}>`;
  return markup`    <testcase classname="${suite}" name="${name}" time="${seconds.toFixed(3)}">${body}</testcase>\n`;
}

function testSuite({ name, properties = {}, cases }: JunitSuite): Markup {
  const listed = Object.entries(properties).map(([key, value]) => markup`<property name="${key}" value="${value}"/>`);
  return markup`  <testsuite name="${name}" ${totals(cases)}>\n${[
    listed.length > 0 && markup`    <properties>${listed}</properties>\n`,
    cases.map((each) => testCase(name, each)),
  ]}  </testsuite>\n`;
}

/** A JUnit XML report, the form that CI systems show test results from. */
export function junitReport(name: string, suites: readonly JunitSuite[]): string {
  const all = totals(suites.flatMap(({ cases }) => cases));
  const report = markup`<testsuites name="${name}" ${all}>\n${suites.map(testSuite)}</testsuites>\n`;
  return `<?xml version="1.0" encoding="UTF-8"?>\n${report.text}`;
}
