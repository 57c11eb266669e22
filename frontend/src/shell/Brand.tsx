import logo from "./logo.svg";
import styles from "./Shell.module.css";

export function Brand() {
  return (
    <span className={styles.brand}>
      <img src={logo} alt="" width={24} height={24} />
      <span>Hemolux</span>
    </span>
  );
}

export function Disclaimer() {
  return (
    <footer className={styles.disclaimer}>
      <small>Research software, not a certified medical device.</small>
    </footer>
  );
}
